// A sentence's page: zoom, keeping the first tree in sight, and stepping with the arrow keys.

import { keepLabelsInSight } from "./bars.js";
import { find } from "./dom.js";
import "./light.js";

const ZOOM_STEP = 1.25;
/** A drawing shrinks this far by itself, if it then fits. */
const SMALLEST_READABLE = 0.8;
const diff = find(document, ".diff", HTMLElement);
const trees = [...diff.querySelectorAll("svg")];
const roles = diff.querySelector(".strip.roles");
/** The address holds the zoom: a factor, or "fit". Without one, a short sentence grows a little. */
let zoom = new URL(location.href).searchParams.get("zoom") ?? "";

/** @returns {number} */
function factor() {
  const room = diff.clientWidth - 2 - (diff.querySelector(".gutter")?.clientWidth ?? 0);
  const fitting = room / (trees[0]?.viewBox.baseVal.width ?? 1);
  if (!zoom) return fitting < SMALLEST_READABLE ? 1 : Math.min(fitting, 1.3);
  return zoom === "fit" ? Math.min(fitting, 2.5) : Math.min(Math.max(Number(zoom) || 1, 0.1), 4);
}

/** Rows that are taller than the screen scroll under the first, of which up to half a screen stays. */
function pin() {
  const first = find(diff, ".first", HTMLElement);
  const rows = find(diff, ".rows", HTMLElement);
  diff.classList.toggle("pinning", rows.offsetHeight > innerHeight && !roles);
  first.style.top = `${Math.min(innerHeight / 2 - first.offsetHeight, 0)}px`;
}

function applyZoom() {
  // Pinning may bring a scroll bar, which takes some of the room.
  for (let round = 0; round < 2; round++) {
    const scale = factor();
    for (const { style, viewBox } of trees) Object.assign(style, { width: `${viewBox.baseVal.width * scale}px`, height: `${viewBox.baseVal.height * scale}px` });
    pin();
  }
  find(document, '[data-zoom="fit"]', HTMLElement).setAttribute("aria-pressed", String(zoom === "fit"));
}

/**
 * @param {string} address
 * @returns {string}
 */
function withZoom(address) {
  const url = new URL(address, location.href);
  if (!zoom) url.searchParams.delete("zoom");
  else url.searchParams.set("zoom", zoom);
  return url.href;
}

function passOnZoom() {
  history.replaceState(null, "", withZoom(location.href));
  for (const link of document.querySelectorAll(".stepper a, .toolbar a, .reset, a:is(.word, .fold, .gutter)")) {
    link.setAttribute("href", withZoom(link.getAttribute("href") ?? ""));
  }
  for (const form of document.querySelectorAll("#tags form")) form.setAttribute("action", withZoom(form.getAttribute("action") ?? ""));
}

for (const form of document.forms) {
  if (form.method === "get") form.addEventListener("formdata", ({ formData }) => (zoom ? formData.set("zoom", zoom) : formData.delete("zoom")));
}

const controls = find(document, ".zoom", HTMLElement);
controls.hidden = false;
for (const button of controls.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const change = button.dataset.zoom;
    const stepped = factor() * (change === "in" ? ZOOM_STEP : 1 / ZOOM_STEP);
    if (change === "fit") zoom = zoom === "fit" ? "" : "fit";
    else zoom = String(Number(stepped.toFixed(2)));
    passOnZoom();
    applyZoom();
  });
}
window.addEventListener("resize", applyZoom);
applyZoom();

// In a long sentence, the word that a search marked, or else the first error, may be out of sight.
const wanted = (diff.querySelector(".marked") ?? diff.querySelector(".remark"))?.getBoundingClientRect();
const frame = diff.getBoundingClientRect();
if (wanted && (wanted.right > frame.right || wanted.left < frame.left)) {
  diff.scrollBy({ left: wanted.left - frame.left - frame.width / 2 });
}

// Roles that were asked for may be under tall trees. This comes after the reader's place has been restored.
const ROLES_SHOWN = 260;
window.addEventListener("load", () => setTimeout(() => {
  const hidden = (roles?.getBoundingClientRect().top ?? 0) + Math.min(ROLES_SHOWN, roles?.clientHeight ?? 0) - innerHeight;
  if (hidden > 0 && scrollY === 0 && !location.hash) scrollBy({ top: hidden });
}));
keepLabelsInSight(diff);

document.addEventListener("keydown", (event) => {
  const target = event.target instanceof Element ? event.target : null;
  const isTyping = target?.closest("input, textarea, select") && !event.defaultPrevented;
  const isScrolling = diff.contains(target) && diff.scrollWidth > diff.clientWidth;
  if (isTyping || isScrolling || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const link = document.querySelector(`.stepper [rel="${relation}"]`);
  if (link instanceof HTMLAnchorElement) link.click();
});
