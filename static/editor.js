// The tree editor. Dragging, clicks and keys only fill in the form's fields; the server draws and scores the result.

import { find } from "./dom.js";
import { Edits } from "./edits.js";
import { refresh } from "./live.js";
import { remember } from "./resume.js";

const LARGEST_SCALE = 1.7;
/** Pixels that a press must move to be a drag. */
const SLACK = 6;

const form = find(document, "form.editor", HTMLFormElement);
const canvas = find(form, ".canvas", HTMLElement);
const toolbar = find(form, ".history", HTMLElement);
const prompt = find(toolbar, ".prompt", HTMLElement);
const rootButton = toolbar.querySelector("button[data-root]");
const labelInput = toolbar.querySelector("input");
export const edits = new Edits(form);
/** The edits that the drawing shows. */
let drawn = "";
/** Whether the press that is ending was a drag, and so is no click. */
let wasDragged = false;
/** The id of the word that is waiting for a head or a label, or 0. */
let chosen = 0;
let request = new AbortController();
/** Whether the last drawing did not come. */
let hasFailed = false;

/** @returns {SVGElement[]} */
const words = () => /** @type {SVGElement[]} */ ([...canvas.querySelectorAll(".word")]);

/**
 * @param {EventTarget | null} target
 * @param {string} selector
 * @returns {number} The id of the word that an element stands for, or 0.
 */
const idOf = (target, selector = ".word") => Number(target instanceof Element ? target.closest(selector)?.getAttribute("data-word") : 0) || 0;

/**
 * @param {number} id
 * @returns {string}
 */
const quoted = (id) => `“${words()[id - 1]?.querySelector("text")?.textContent}”`;

/**
 * Makes the drawing as large as fits, and one word of it the stop for Tab.
 * @param {number} stop
 */
function fitDrawing(stop) {
  const tree = find(canvas, "svg", SVGSVGElement);
  const { width, height } = tree.viewBox.baseVal;
  const scale = Math.min(Math.max((canvas.clientWidth - 2) / width, 1), LARGEST_SCALE);
  Object.assign(tree.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  words().forEach((word, index) => {
    word.tabIndex = index + 1 === (stop || 1) ? 0 : -1;
    word.ariaPressed = String(index + 1 === chosen);
  });
  for (const button of toolbar.querySelectorAll("button")) {
    if (button.dataset.step) button.ariaDisabled = String(!edits.canStep(Number(button.dataset.step)));
  }
  rootButton?.toggleAttribute("disabled", !chosen);
  labelInput?.toggleAttribute("disabled", !chosen);
}

/** @param {number} id */
function choose(id) {
  const stop = id || chosen;
  chosen = id;
  if (labelInput) Object.assign(labelInput, { value: "", placeholder: edits.field("l", id)?.value ?? "" });
  prompt.textContent = !id ? "" : `${quoted(id)} is chosen. ${rootButton ? "Now choose its head." : "Type its label."}`;
  fitDrawing(stop);
}

/** @param {string} message What was done, for those who cannot see it. */
function update(message) {
  // Saved work stays out of the address, so that a copied address gives no answers away.
  if (!form.hasAttribute("data-keeps-work")) history.replaceState(null, "", form.action + edits.query());
  form.dispatchEvent(new Event("edited"));
  return redraw(message);
}

/**
 * Shows edits that were made elsewhere.
 * @param {URLSearchParams} changes
 */
export function show(changes) {
  edits.load(changes);
  if (edits.query() !== drawn) redraw("");
}

/** Puts the edits into a playground's links at once, since one may be followed before the server has redrawn them. */
function carryEdits() {
  if (!form.hasAttribute("data-playground")) return;
  const query = new URLSearchParams(drawn);
  const arcs = String(new URLSearchParams([...query].filter(([name]) => /^[hl]\d+$/.test(name))));
  remember(drawn);
  for (const link of form.querySelectorAll("a")) {
    if (link.matches("#sentences [aria-current], [data-with-edits]")) link.search = drawn;
    else if (link.matches("#sentences a")) {
      const there = new URLSearchParams(link.search);
      there.set(`tree-${query.get("sentence") ?? 1}`, arcs);
      link.search = String(there);
    }
  }
}

/** @param {string} message */
async function redraw(message) {
  edits.record();
  choose(0);
  prompt.textContent = message;
  drawn = edits.query();
  carryEdits();
  request.abort();
  const { signal } = (request = new AbortController());
  let focused = idOf(document.activeElement);
  const follow = () => (focused = idOf(document.activeElement));
  document.addEventListener("focusin", follow);
  canvas.ariaBusy = "true";
  try {
    hasFailed = false;
    await refresh(form.action + drawn, signal);
    fitDrawing(focused);
    words()[focused - 1]?.focus({ preventScroll: true });
  } catch (error) {
    hasFailed ||= !signal.aborted;
    if (!signal.aborted) prompt.textContent = `The tree could not be drawn, but your edit is kept. ${error instanceof Error ? error.message : ""}`;
  } finally {
    document.removeEventListener("focusin", follow);
    if (!signal.aborted) canvas.ariaBusy = "false";
  }
}

/**
 * @param {number} word
 * @param {number} head 0 for the root.
 */
function attach(word, head) {
  const field = edits.field("h", word);
  const label = edits.field("l", word);
  if (!field) return;
  field.value = String(head);
  if (label && (head === 0 || label.value === "root")) label.value = head === 0 ? "root" : "";
  const updated = update(`${quoted(word)} is now ${head ? `attached to ${quoted(head)}` : "the root"}.`);
  // The word that is being judged needs its label next.
  if (head && String(word) === form.dataset.chosen) updated.then(() => beginLabel(word));
}

/** @param {number} word */
function beginLabel(word) {
  if (!labelInput || !word) return;
  choose(word);
  prompt.textContent = `Type the label of ${quoted(word)}, and press Enter.`;
  labelInput.focus();
}

/** @param {boolean} keeps */
function endLabel(keeps) {
  const word = chosen;
  const typed = labelInput?.value.trim() ?? "";
  const field = edits.field("l", word);
  const labels = [...(labelInput?.list?.options ?? [])].map(({ value }) => value);
  const completions = labels.filter((label) => label.startsWith(typed));
  choose(0);
  words()[word - 1]?.focus();
  if (!keeps || !field || !typed) return;
  field.value = completions.length === 1 ? (completions[0] ?? typed) : typed;
  update(`${quoted(word)} is now labelled ${field.value}.`);
}

/**
 * A click or Enter on a word.
 * @param {number} word
 */
function press(word) {
  if (!rootButton) beginLabel(word);
  else if (chosen && chosen !== word) attach(chosen, word);
  else choose(chosen ? 0 : word);
}

/** @param {PointerEvent} start */
function drag(start) {
  const word = idOf(start.target);
  const tree = find(canvas, "svg", SVGSVGElement);
  wasDragged = false;
  if (!word || start.button !== 0) return;
  const thread = document.createElementNS(tree.namespaceURI, "path");
  const inTree = (/** @type {PointerEvent} */ { clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(tree.getScreenCTM()?.inverse());
  const under = (/** @type {PointerEvent} */ { clientX, clientY }) => idOf(document.elementFromPoint(clientX, clientY));
  const dragging = new AbortController();
  const options = { signal: dragging.signal };
  const end = () => {
    dragging.abort();
    thread.remove();
    canvas.querySelector(".target")?.classList.remove("target");
  };
  thread.classList.add("thread");
  window.addEventListener("pointercancel", end, options);
  window.addEventListener("pointermove", (event) => {
    if (!rootButton || (!thread.isConnected && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < SLACK)) return;
    const from = inTree(start);
    const to = inTree(event);
    thread.setAttribute("d", `M${from.x} ${from.y}Q${(from.x + to.x) / 2} ${Math.min(from.y, to.y) - 40} ${to.x} ${to.y}`);
    tree.append(thread);
    words().forEach((other, index) => other.classList.toggle("target", index + 1 === under(event)));
  }, options);
  window.addEventListener("pointerup", (event) => {
    const head = under(event);
    wasDragged = thread.isConnected;
    end();
    if (!wasDragged) return;
    if (head && head !== word) attach(word, head);
    else if (inTree(event).y < 8) attach(word, 0);
  }, options);
}

canvas.addEventListener("pointerdown", drag);
canvas.addEventListener("click", (event) => {
  // Not on the pointer's release: after a tap the browser then moves the focus, and the label's field would lose it.
  if (wasDragged && event.detail > 0) return;
  if (idOf(event.target)) press(idOf(event.target));
  else beginLabel(idOf(event.target, ".label"));
});
canvas.addEventListener("keydown", (event) => {
  const word = idOf(event.target);
  const forward = canvas.dir === "rtl" ? -1 : 1;
  if (!word || event.ctrlKey || event.metaKey || event.altKey) return;
  const move = (/** @type {number} */ id) => {
    if (!words()[id - 1]) return;
    fitDrawing(id);
    words()[id - 1]?.focus();
  };
  /** @type {Record<string, () => void>} */
  const actions = {
    arrowleft: () => move(word - forward),
    arrowright: () => move(word + forward),
    home: () => move(1),
    end: () => move(words().length),
    enter: () => press(word),
    " ": () => press(word),
    escape: () => choose(0),
    r: () => attach(chosen || word, 0),
    l: () => beginLabel(word),
  };
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

/** @param {number} step */
function undoOrRedo(step) {
  if (!edits.canStep(step)) return;
  edits.step(step);
  update(step < 0 ? "Undone." : "Redone.");
}

form.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!(target instanceof HTMLInputElement) || (key !== "Enter" && key !== "Escape")) return;
  // Enter in a field would otherwise press the form's first button.
  event.preventDefault();
  if (target === labelInput) endLabel(key === "Enter");
  else if (target.closest(".words")) target.closest(".words")?.querySelector(key === "Enter" ? "button" : "summary")?.click();
  else update("");
});
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.target instanceof HTMLInputElement || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  undoOrRedo(key === "y" || event.shiftKey ? 1 : -1);
});
form.addEventListener("change", ({ target }) => {
  if (target === labelInput) return chosen && endLabel(true);
  if (!(target instanceof Element && target.closest(".words"))) update("");
});
form.addEventListener("formdata", ({ formData }) => {
  // A blank field would mean "as it started".
  for (const [name, value] of [...formData]) if (/^l\d/.test(name) && value === "") formData.set(name, "_");
}, { capture: true });
toolbar.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  if (target === rootButton) attach(chosen, 0);
  else if (target.dataset.step) undoOrRedo(Number(target.dataset.step));
  else {
    edits.load(new URLSearchParams());
    update("Back at the start.");
  }
});
form.addEventListener("click", async (event) => {
  const link = event.target instanceof Element ? event.target.closest("a[data-choice]") : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  edits.load(new URL(link.href).searchParams);
  await update(`${quoted(Number(link.dataset.choice))} has the parser's other choice.`);
  form.querySelector(`a[data-choice="${link.dataset.choice}"]`)?.closest("a")?.focus({ preventScroll: true });
});
// The address holds every sentence's edits, so Back must not lead to an older one.
form.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("[data-playground] #sentences a") : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
  event.preventDefault();
  location.replace(link.href);
});
window.addEventListener("online", () => hasFailed && redraw(""));
window.addEventListener("resize", () => fitDrawing(idOf(document.activeElement)));

toolbar.hidden = find(form, ".keys", HTMLElement).hidden = false;
find(form, ".arcs", HTMLDetailsElement).open = false;
// After Back, the browser may put other values in the fields than the drawing was made from.
if (!form.hasAttribute("data-keeps-work")) window.addEventListener("pageshow", () => show(new URLSearchParams(location.search)));
edits.load(new URLSearchParams(location.search));
drawn = edits.query();
carryEdits();
fitDrawing(0);
if (form.dataset.chosen) {
  choose(Number(form.dataset.chosen));
  words()[chosen - 1]?.focus();
}
