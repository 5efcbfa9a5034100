// Keeps what was typed into a form and not yet sent, when the page is loaded again with other choices.

const KEY = "parselens-drafts";

/** @typedef {HTMLInputElement | HTMLSelectElement} Field */
/** @typedef {{path: string, fields: Record<string, {given: string, typed: string}>}} Drafts */

const forms = [...document.forms].filter((form) => form.hasAttribute("data-keeps-draft"));
const fields = /** @type {Field[]} */ (forms.flatMap((form) => [...form.querySelectorAll("input:not([type=hidden], [type=checkbox]), select")]));
/** @type {HTMLFormElement | null} */
let sent = null;

/**
 * @param {Field} field
 * @returns {string} What the page came with.
 */
function given(field) {
  if (field instanceof HTMLInputElement) return field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
}

function restore() {
  /** @type {Drafts | null} */
  const drafts = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  sent = null;
  for (const field of drafts?.path === location.pathname ? fields : []) {
    const draft = drafts?.fields[field.name];
    // A field that the page has filled anew says something newer.
    if (draft?.given !== given(field)) continue;
    field.value = draft.typed;
    field.closest("details")?.setAttribute("open", "");
  }
}

function save() {
  const changed = fields.filter((field) => field.form !== sent && field.value !== given(field));
  const drafts = changed.map((field) => [field.name, { given: given(field), typed: field.value }]);
  sessionStorage.setItem(KEY, JSON.stringify({ path: location.pathname, fields: Object.fromEntries(drafts) }));
}

for (const form of forms) {
  form.addEventListener("submit", () => (sent = form));
  form.addEventListener("input", () => (sent = null));
}
if (forms.length) {
  // After the forms have been reset, which also happens then.
  window.addEventListener("pageshow", () => setTimeout(restore));
  window.addEventListener("pagehide", save);
}

// A search that is built goes by the filters as they stand.
document.querySelector("form.builder")?.addEventListener("formdata", (event) => {
  if (!(event instanceof FormDataEvent)) return;
  const box = fields.find(({ name }) => name === "q");
  if (box && box.value !== given(box)) event.formData.set("b-within", box.value);
  for (const { name, value } of fields.filter((field) => field.matches(".filters [type=number]"))) {
    if (value) event.formData.set(name, value);
    else event.formData.delete(name);
  }
});

export {};
