// Work on an exercise or a task, as this browser keeps it. Every tab reads and writes the one copy.

/** The page's own address, without what follows its id. */
export const home = location.pathname.replace(/\/(back|answers)$/, "");
const WORK = `parselens-exercise:${home}`;
const FINISHED = `parselens-finished:${home}`;
const HANDED_IN = `parselens-handed-in:${home}`;

/** @returns {Record<string, string>} Each sentence's query string, by its number. */
export const work = () => JSON.parse(localStorage.getItem(WORK) ?? "{}");

/** @returns {Record<string, boolean>} */
export const finished = () => JSON.parse(localStorage.getItem(FINISHED) ?? "{}");

/**
 * @param {string} number
 * @param {string} state
 * @param {boolean} isFinished
 */
export function save(number, state, isFinished) {
  localStorage.setItem(FINISHED, JSON.stringify({ ...finished(), [number]: isFinished }));
  localStorage.setItem(WORK, JSON.stringify({ ...work(), [number]: state }));
}

/**
 * @param {string | undefined} one
 * @param {string | undefined} other
 * @returns {boolean} Whether two states of a sentence have the same edits.
 */
export function areSame(one, other) {
  const edits = (/** @type {string | undefined} */ state) => String([...new URLSearchParams(state)].filter(([name]) => /^[hl]\d+$/.test(name)).sort());
  return edits(one) === edits(other);
}

/**
 * Takes up what was handed in, perhaps from another browser, for each sentence that has not been changed here since.
 * @param {Record<string, string>} handedIn
 */
export function takeUp(handedIn) {
  /** @type {Record<string, string>} */
  const known = JSON.parse(localStorage.getItem(HANDED_IN) ?? "{}");
  const states = work();
  const done = finished();
  for (const number of Object.keys({ ...known, ...handedIn })) {
    if (number in states && !areSame(states[number], known[number])) continue;
    states[number] = handedIn[number] ?? "";
    done[number] = states[number].includes("finished=");
  }
  localStorage.setItem(HANDED_IN, JSON.stringify(handedIn));
  localStorage.setItem(FINISHED, JSON.stringify(done));
  localStorage.setItem(WORK, JSON.stringify(states));
}

/** @param {() => void} listener Called when another tab changes the work, or this page comes back from the history. */
export function watch(listener) {
  window.addEventListener("storage", ({ key }) => (key === WORK || key === null) && listener());
  window.addEventListener("pageshow", listener);
}

for (const button of document.querySelectorAll("button")) {
  if (!button.hasAttribute("data-afresh")) continue;
  button.hidden = false;
  // On the document, so that the button's own question comes first.
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Node) || !button.contains(event.target) || event.defaultPrevented) return;
    for (const key of [FINISHED, HANDED_IN, WORK]) localStorage.removeItem(key);
    if (button.type === "button") location.assign(home);
  });
}
