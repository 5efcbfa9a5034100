// Lights a word's arcs in every tree, or one system's whole tree in the combined view.

import { find, make } from "./dom.js";

const diff = find(document, ".diff", HTMLElement);
const inspector = find(document, ".inspector", HTMLElement);
const hint = inspector.textContent ?? "";
/** A finger leaves at once, so what it taps stays lit. */
let isTouch = false;

/** @param {Iterable<Element>} elements */
function show(elements) {
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  for (const element of elements) element.classList.add("lit");
  diff.classList.toggle("lighting", Boolean(diff.querySelector(".lit")));
}

/**
 * @param {Element} strip A system's line.
 * @param {string} tree
 */
function lightTree(strip, tree) {
  const agreed = diff.querySelectorAll(`.first :is(.arc, .label):not([data-by], [data-against~="${tree}"])`);
  show([strip, ...strip.querySelectorAll(".remark"), ...agreed, ...document.querySelectorAll(`[data-by~="${tree}"]`)]);
  const name = strip.querySelector(".system")?.textContent ?? "";
  inspector.replaceChildren(make("strong", "", name), strip.querySelector(".gutter")?.getAttribute("title") ?? "");
}

/**
 * @param {Element} source
 * @param {string} id A gold word's.
 */
function lightWord(source, id) {
  show(document.querySelectorAll(`[data-word="${id}"]`));
  const word = (source.closest("svg") ?? diff).querySelector(`.word[data-word="${id}"]`);
  const title = source.querySelector("title") ?? word?.querySelector("title");
  const [arc, ...columns] = (title?.textContent ?? "").split(" · ");
  inspector.replaceChildren(make("strong", "", arc ?? ""), ...columns.map((column) => make("bdi", "", column)));
  const href = isTouch && source.matches(".word") && source.getAttribute("href");
  if (href) inspector.append(Object.assign(make("a", "", "Add or remove it as a predicate"), { href, tabIndex: -1 }));
}

/** @param {EventTarget | null} target */
function light(target) {
  const source = target instanceof Element ? target.closest("[data-word], [data-tree]") : null;
  // The bar goes to the top where it would cover what it describes.
  inspector.classList.toggle("above", (source?.getBoundingClientRect().bottom ?? 0) > innerHeight - 3 * inspector.offsetHeight);
  const word = source?.getAttribute("data-word");
  const tree = source?.getAttribute("data-tree");
  if (source && word) return lightWord(source, word);
  if (source && tree) return lightTree(source, tree);
  show([]);
  inspector.replaceChildren(hint);
}

inspector.hidden = false;
for (const area of document.querySelectorAll(".diff, .diff + .causes")) {
  area.addEventListener("pointerover", (event) => {
    isTouch = event instanceof PointerEvent && event.pointerType === "touch";
    light(event.target);
  });
  area.addEventListener("focusin", ({ target }) => target !== diff && light(target));
  for (const leaving of ["pointerleave", "focusout"]) area.addEventListener(leaving, () => isTouch || light(null));
}
diff.addEventListener("click", (event) => {
  const target = event.target instanceof Element ? event.target : null;
  if (isTouch && target?.closest("a.word")) event.preventDefault();
  else if (!isTouch && !target?.closest("a")) target?.closest("[data-tree]")?.querySelector("a")?.click();
});
