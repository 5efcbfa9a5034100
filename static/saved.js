// Work on an exercise or a task, as this browser keeps it. Every tab reads and writes the one copy, and each of a task's
// participants has their own.

/** Tells whose page this is. An exercise's is nobody's. */
export const participant = document.querySelector("[data-participant]")?.getAttribute("data-participant") ?? "";

/** @typedef {Record<string, string>} States Each sentence's query string, by its number. */

const place = participant ? `${location.pathname}:${participant}` : location.pathname;
const WORK = `parselens-exercise:${place}`;
const FINISHED = `parselens-finished:${place}`;
const UNSENT = `parselens-unsent:${place}`;
const BASES = `parselens-bases:${place}`;
const REVISION = `parselens-revision:${place}`;

const read = (/** @type {string} */ key) => JSON.parse(localStorage.getItem(key) ?? "{}");

/** @returns {States} */
export const work = () => read(WORK);

/** @returns {Record<string, boolean>} */
export const finished = () => read(FINISHED);

/** @returns {States} What the server does not have yet. */
export const unsent = () => read(UNSENT);

/** @returns {States} What each unsent sentence was changed from. */
export const bases = () => read(BASES);

/** @returns {number} That of the server's copy when it was last heard from. */
export const revision = () => Number(localStorage.getItem(REVISION));

/**
 * @param {string} number
 * @returns {string} A sentence's state as the server takes it.
 */
export function sendable(number) {
  const state = new URLSearchParams(work()[number]);
  state.delete("finished");
  if (finished()[number]) state.set("finished", "true");
  return String(state);
}

/**
 * @param {string} number
 * @param {string} state
 * @param {boolean} isFinished
 */
export function save(number, state, isFinished) {
  if (participant && !(number in unsent())) localStorage.setItem(BASES, JSON.stringify({ ...bases(), [number]: sendable(number) }));
  localStorage.setItem(FINISHED, JSON.stringify({ ...finished(), [number]: isFinished }));
  localStorage.setItem(WORK, JSON.stringify({ ...work(), [number]: state }));
  if (participant) localStorage.setItem(UNSENT, JSON.stringify({ ...unsent(), [number]: sendable(number) }));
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
 * Takes up the server's answer, for each sentence that has not been changed here meanwhile.
 * @param {States} sent
 * @param {{revision: number, states: States}} answer
 */
export function takeUp(sent, answer) {
  const waiting = Object.fromEntries(Object.entries(unsent()).filter(([number, state]) => sent[number] !== state));
  localStorage.setItem(UNSENT, JSON.stringify(waiting));
  localStorage.setItem(BASES, JSON.stringify(Object.fromEntries(Object.keys(waiting).map((number) => [number, sent[number] ?? bases()[number]]))));
  // Another tab may have had a later answer.
  if (answer.revision <= revision()) return;
  const states = work();
  const done = finished();
  for (const [number, state] of Object.entries(answer.states)) {
    if (number in waiting) continue;
    states[number] = state;
    done[number] = state.includes("finished=");
  }
  localStorage.setItem(REVISION, String(answer.revision));
  localStorage.setItem(FINISHED, JSON.stringify(done));
  localStorage.setItem(WORK, JSON.stringify(states));
}

/** @param {() => void} listener Called when another tab changes the work, or this page comes back from the history. */
export function watch(listener) {
  window.addEventListener("storage", ({ key }) => (key === WORK || key === null) && listener());
  window.addEventListener("pageshow", listener);
}

export function forget() {
  for (const key of [UNSENT, BASES, REVISION, FINISHED, WORK]) localStorage.removeItem(key);
}

/** Work that version 0.2.0 stored for a task has no participant, and goes to whoever opens the task first. */
function adoptStoredWork() {
  const keys = ["exercise", "finished", "handed-in"].map((kind) => `parselens-${kind}:${location.pathname}`);
  const [states, done, handedIn] = keys.map(read);
  for (const [number, state] of Object.entries(states)) if (!areSame(state, handedIn[number])) save(number, state, Boolean(done[number]));
  for (const key of keys) localStorage.removeItem(key);
}

/** Takes up what this person left unsent here under a private link that has since been replaced. */
function adoptUnsentWork() {
  const person = document.querySelector("[data-person]")?.getAttribute("data-person");
  if (!person) return;
  const key = `parselens-person:${location.pathname}:${person}`;
  const earlier = localStorage.getItem(key) ?? participant;
  localStorage.setItem(key, participant);
  if (earlier === participant) return;
  for (const kind of ["exercise", "finished", "unsent", "bases"]) {
    const from = `parselens-${kind}:${location.pathname}:${earlier}`;
    localStorage.setItem(`parselens-${kind}:${place}`, JSON.stringify(read(from)));
    localStorage.removeItem(from);
  }
}

if (participant) {
  adoptStoredWork();
  adoptUnsentWork();
}
