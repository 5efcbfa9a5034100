// An exercise's or a task's page: it shows the saved work whatever the address says, and hands all of it in.

import { areSame, finished, forget, participant, save, sendable, watch, work } from "./saved.js";
import { sync } from "./sync.js";

const form = document.querySelector("form.editor");
const handIn = document.querySelector("form.hand-in");
const afresh = document.querySelector("button[data-afresh]");
const restorer = document.querySelector("button[data-restore]");
const links = [...document.querySelectorAll("a[data-number]")];
const total = Math.max(links.length, 1);
const number = new URLSearchParams(location.search).get("n") ?? "1";

const isFindingErrors = form?.getAttribute("data-keeps-work") === "find-error";
/** @type {Record<string, string>} The try that counts. */
const handedIn = JSON.parse(form?.getAttribute("data-handed-in") || "{}");
const numbers = Array.from({ length: total }, (_, index) => index + 1);
/** Whether a form is on its way, which loading the page again would cut off. */
let isSending = false;

/** @returns {number[]} */
function unfinished() {
  const done = finished();
  return numbers.filter((sentence) => !done[sentence]);
}

function showProgress() {
  const done = finished();
  const states = work();
  for (const link of links) link.classList.toggle("finished", Boolean(done[link.getAttribute("data-number") ?? ""]));
  const newer = document.querySelector(".receipt") ? numbers.filter((sentence) => sentence in states && !areSame(states[sentence], handedIn[sentence])) : [];
  restorer?.toggleAttribute("hidden", !newer.length);
  const parts = [`${total - unfinished().length} ${isFindingErrors ? "changed" : "finished"}`];
  if (newer.length) parts.push(`not as handed in: sentence ${newer.join(", ")}`);
  document.querySelector(".finished-count")?.replaceChildren(` · ${parts.join(" · ")}`);
}

/** @param {HTMLFormElement} form */
async function keepWork(form) {
  const { edits, show } = await import("./editor.js");
  const remember = () => {
    save(number, edits.query(), edits.isFinished(form.dataset.keepsWork ?? ""));
    showProgress();
    sync();
  };
  let shown = work()[number];
  const restore = () => show(new URLSearchParams((shown = work()[number]) ?? ""));
  // An exercise's address may hold edits, which count only where there is no work of one's own.
  if (!(number in work()) && !participant && /[?&][hl]\d/.test(location.search)) remember();
  form.addEventListener("edited", () => {
    remember();
    shown = work()[number];
  });
  // What is being typed must not be put back each time that the server answers.
  const restoreIfChanged = () => areSame(shown, work()[number]) || restore();
  document.addEventListener("synced", restoreIfChanged);
  watch(restoreIfChanged);
  window.addEventListener("pageshow", restore);
  restore();
}

/**
 * Holds a form back until the server has all the work and this browser has the latest.
 * @param {HTMLFormElement} form
 * @param {() => boolean} mayGo Asked then.
 */
function sendWhenSynced(form, mayGo) {
  let isCleared = false;
  form.addEventListener("submit", async (event) => {
    if (isCleared) return;
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    await sync();
    // A form cannot be sent again while its own event is under way.
    await new Promise((resolve) => setTimeout(resolve));
    isCleared = mayGo();
    if (isCleared) form.requestSubmit();
    isCleared = isSending = false;
  });
}

/** @returns {boolean} */
function mayHandIn() {
  const left = unfinished();
  const named = `${left.slice(0, 10).join(", ")}${left.length > 10 ? ` and ${left.length - 10} more` : ""}`;
  const question = `${left.length === 1 ? `Sentence ${named} is` : `Sentences ${named} are`} not ${isFindingErrors ? "changed" : "finished"}. ${isFindingErrors ? "Some may have no error. " : ""}Hand in all the same?`;
  return !left.length || confirm(question);
}

if (handIn instanceof HTMLFormElement) {
  handIn.addEventListener("formdata", ({ formData }) => {
    for (const name of [...formData.keys()]) if (name.startsWith("tree-")) formData.delete(name);
    for (const sentence of Object.keys(work())) formData.set(`tree-${sentence}`, sendable(sentence));
  });
  sendWhenSynced(handIn, mayHandIn);
}

if (afresh instanceof HTMLButtonElement && afresh.form) {
  sendWhenSynced(afresh.form, () => {
    forget();
    return true;
  });
} else if (afresh instanceof HTMLButtonElement) {
  afresh.hidden = false;
  // On the document, so that the button's own question comes first.
  document.addEventListener("click", (event) => {
    if (event.target !== afresh || event.defaultPrevented) return;
    forget();
    location.assign(location.pathname);
  });
}

// On the document, so that the button's own question comes first.
document.addEventListener("click", (event) => {
  if (event.target !== restorer || event.defaultPrevented) return;
  for (const sentence of Object.keys(work())) {
    const state = handedIn[sentence] ?? "";
    save(sentence, state, state.includes("finished="));
  }
  sync();
});
document.addEventListener("stale", () => {
  // A browser without cookies would load the page for ever.
  const isBusy = isSending || document.querySelector("form[aria-busy=true]");
  if (!isBusy && navigator.cookieEnabled) location.reload();
});
document.addEventListener("synced", showProgress);
document.addEventListener("visibilitychange", () => document.hidden || sync());
window.addEventListener("online", sync);
watch(showProgress);
showProgress();
sync();
if (form instanceof HTMLFormElement) keepWork(form);

// On a narrow screen, a marked answer opens at its first mistake.
const mistake = document.querySelector(".verdict ~ .diff .label:is(.wrong-head, .wrong-label)");
mistake?.closest(".diff")?.scrollBy({ left: mistake.getBoundingClientRect().left - innerWidth / 2 });
