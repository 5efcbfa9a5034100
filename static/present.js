// Presentation mode: the trees as large as fit, and the systems revealed one at a time.

import { keepLabelsInSight, topForWords } from "./bars.js";
import { find } from "./dom.js";

/** Below this a slide is panned, and not shrunk. */
const SMALLEST = 0.62;
/** A slide that must be panned anyway may as well be read from the back of the room. */
const PANNED = 1;
const LARGEST = 3;
const diff = find(document, ".diff", HTMLElement);
const status = find(document, ".controls [role=status]", HTMLElement);
/** What each key press reveals: a system's line in the combined view, or a row of its own. */
const steps = /** @type {HTMLElement[]} */ ([...diff.querySelectorAll("[data-tree], .row:not(.first)")]);
/** The address holds how many have been revealed. */
let revealed = 0;

const overflows = () => diff.scrollWidth > diff.clientWidth + 1 || diff.scrollHeight > diff.clientHeight + 1;

/** @param {number} scale */
function resize(scale) {
  for (const { style, viewBox } of diff.querySelectorAll("svg")) Object.assign(style, { width: `${viewBox.baseVal.width * scale}px`, height: `${viewBox.baseVal.height * scale}px` });
  diff.style.setProperty("--scale", String(Math.min(scale, 1.6)));
}

function fit() {
  let scale = LARGEST;
  for (resize(scale); overflows() && scale > SMALLEST; resize(scale)) scale = Math.max(scale * 0.96, SMALLEST);
  if (overflows()) resize(PANNED);
  // The words stay while their roles are panned to.
  const words = diff.querySelector(".strip.first");
  if (words instanceof HTMLElement) words.style.top = `${topForWords(words)}px`;
  find(document, ".pan", HTMLElement).hidden = !overflows();
}

/**
 * Shows the arcs, roles and dots of these trees, and explains the last one's roles.
 * @param {string[]} trees
 */
function markTrees(trees) {
  const listed = (/** @type {Element} */ mark, /** @type {string} */ name) => (mark.getAttribute(name) ?? "").split(" ");
  for (const mark of diff.querySelectorAll("[data-by]")) {
    const by = listed(mark, "data-by");
    mark.classList.toggle("unrevealed", !by.some((tree) => trees.includes(tree)));
    mark.querySelectorAll("circle").forEach((dot, index) => dot.classList.toggle("unrevealed", !trees.includes(by[index] ?? "")));
  }
  for (const mark of diff.querySelectorAll("[data-against]")) {
    mark.classList.toggle("undisputed", !listed(mark, "data-against").some((tree) => trees.includes(tree)));
  }
  for (const reason of document.querySelectorAll(".diff + .causes li")) reason.toggleAttribute("hidden", !listed(reason, "data-by").includes(trees.at(-1) ?? ""));
}

/** @param {number} count */
function reveal(count) {
  revealed = Math.min(Math.max(count, 0), steps.length);
  steps.forEach((step, index) => {
    if (step.dataset.tree) step.classList.toggle("unrevealed", index >= revealed);
    else step.hidden = index !== revealed - 1;
  });
  markTrees(steps.slice(0, revealed).flatMap(({ dataset }) => dataset.tree ?? []));
  const latest = steps[revealed - 1];
  status.textContent = latest ? `· system ${revealed} of ${steps.length}: ${latest.querySelector(".system")?.textContent}` : "";
  history.replaceState(null, "", revealed ? `#${revealed}` : location.pathname + location.search);
  if (!latest?.dataset.tree) fit();
  if (latest) diff.scrollBy({ top: Math.max(latest.getBoundingClientRect().bottom - diff.getBoundingClientRect().bottom, 0) });
}

/**
 * @param {string} key
 * @returns {boolean} Whether there was more to see that way.
 */
function pan(key) {
  const [across = 0, down = 0] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key] ?? [];
  const { scrollLeft, scrollTop } = diff;
  diff.scrollBy(0.6 * across * diff.clientWidth, 0.6 * down * diff.clientHeight);
  return Math.abs(scrollLeft - diff.scrollLeft) + Math.abs(scrollTop - diff.scrollTop) > 2;
}

for (const button of document.querySelectorAll("button")) {
  button.hidden = steps.length === 0;
  button.addEventListener("click", () => reveal(revealed + Number(button.dataset.reveal)));
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || (event.key === " " && event.target instanceof HTMLButtonElement)) return;
  // Left and right show the rest of a wide slide before they leave it.
  const isSideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
  const isPanning = event.shiftKey && event.key.startsWith("Arrow");
  if (((isSideways || isPanning) && pan(event.key)) || isPanning) return event.preventDefault();
  // A presenter's remote control sends Page Up and Page Down.
  const step = { " ": 1, ArrowDown: 1, PageDown: 1, ArrowUp: -1, PageUp: -1, Backspace: -1 }[event.key];
  const isPastTheEnd = step !== undefined && (revealed + step < 0 || revealed + step > steps.length);
  const key = isPastTheEnd ? (step > 0 ? "ArrowRight" : "ArrowLeft") : event.key;
  const link = [...document.querySelectorAll("a")].find(({ dataset }) => dataset.key?.toLowerCase() === key.toLowerCase());
  if (step === undefined && !link) return;
  event.preventDefault();
  if (link) location.assign(link.href + (link.dataset.key === "r" ? location.hash : ""));
  else reveal(revealed + (step ?? 0));
});

window.addEventListener("resize", fit);
keepLabelsInSight(diff);
reveal(Number(location.hash.slice(1)) || 0);
fit();
