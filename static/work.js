// An exercise's or a task's page: it shows the saved work whatever the address says, and hands all of it in.

import { find } from "./dom.js";
import { areSame, finished, save, takeUp, watch, work } from "./saved.js";

const form = document.querySelector("form.editor");
const handIn = document.querySelector("form.hand-in");
const links = [...document.querySelectorAll("a[data-number]")];
const total = Math.max(links.length, 1);
const number = new URLSearchParams(location.search).get("n") ?? "1";

const isFindingErrors = form?.getAttribute("data-keeps-work") === "find-error";
/** @type {Record<string, string>} What was last handed in, from this browser or another. */
const handedIn = JSON.parse(form?.getAttribute("data-handed-in") || "{}");
const numbers = Array.from({ length: total }, (_, index) => index + 1);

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
  const parts = [`${total - unfinished().length} ${isFindingErrors ? "changed" : "finished"}`];
  if (newer.length) parts.push(`not as handed in: sentence ${newer.join(", ")}`);
  find(document, ".finished-count", HTMLElement).textContent = ` · ${parts.join(" · ")}`;
}

/** @param {HTMLFormElement} form */
async function keepWork(form) {
  const { edits, show } = await import("./editor.js");
  const remember = () => {
    save(number, edits.query(), edits.isFinished(form.dataset.keepsWork ?? ""));
    showProgress();
  };
  const restore = () => {
    show(new URLSearchParams(work()[number] ?? ""));
    if (number in work()) remember();
  };
  if (form.dataset.handedIn) takeUp(handedIn);
  // An exercise's address may hold edits, which count only where there is no work of one's own.
  if (!(number in work()) && form.dataset.handedIn === undefined && /[?&][hl]\d/.test(location.search)) remember();
  form.addEventListener("edited", remember);
  watch(restore);
  restore();
}

if (handIn instanceof HTMLFormElement) {
  handIn.addEventListener("formdata", ({ formData }) => {
    const done = finished();
    for (const name of [...formData.keys()]) if (name.startsWith("tree-")) formData.delete(name);
    for (const [sentence, state] of Object.entries(work())) formData.set(`tree-${sentence}`, done[sentence] ? `${state.replace("&finished=true", "")}&finished=true` : state);
  });
  handIn.addEventListener("submit", (event) => {
    const left = unfinished();
    const named = `${left.slice(0, 10).join(", ")}${left.length > 10 ? " and more" : ""}`;
    const question = `${left.length === 1 ? `Sentence ${named} is` : `Sentences ${named} are`} not ${isFindingErrors ? "changed" : "finished"}. Hand in all the same?`;
    if (handIn.hasAttribute("data-warns") && left.length && !confirm(question)) event.preventDefault();
  });
}

watch(showProgress);
showProgress();
if (form instanceof HTMLFormElement) keepWork(form);

// On a narrow screen, a marked answer opens at its first mistake.
const mistake = document.querySelector(".verdict ~ .diff .label:is(.wrong-head, .wrong-label)");
mistake?.closest(".diff")?.scrollBy({ left: mistake.getBoundingClientRect().left - innerWidth / 2 });
