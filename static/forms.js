// Conveniences for every page's forms. Each form also works without them.

import { make } from "./dom.js";
import { problemBox, whySilent } from "./problem.js";
import "./drafts.js";
import "./place.js";
import "./times.js";

const FOCUS_KEY = "parselens-focus";
let usesKeys = false;
document.addEventListener("keydown", () => (usesKeys = true), { capture: true });
document.addEventListener("pointerdown", () => (usesKeys = false), { capture: true });

for (const form of document.forms) {
  if (form.method !== "get") continue;
  // Blank fields would only clutter the address.
  form.addEventListener("formdata", ({ formData }) => {
    const fields = [...formData];
    // Several fields may share a name, and deleting takes them all.
    for (const [name] of fields) formData.delete(name);
    for (const [name, value] of fields) if (value !== "") formData.append(name, value);
  });
}

/**
 * @param {EventTarget | null} target
 * @returns {target is HTMLSelectElement} Whether it is a menu that acts as soon as it is changed.
 */
const actsAtOnce = (target) => target instanceof HTMLSelectElement && Boolean(target.form?.hasAttribute("data-submit-on-change"));

document.addEventListener("change", ({ target }) => {
  if (!actsAtOnce(target)) return;
  if (usesKeys) sessionStorage.setItem(FOCUS_KEY, String([...document.querySelectorAll("select")].indexOf(target)));
  target.form?.requestSubmit();
});

// Someone who changed a choice from the keyboard finds it focused again.
const focused = sessionStorage.getItem(FOCUS_KEY);
sessionStorage.removeItem(FOCUS_KEY);
if (focused !== null) document.querySelectorAll("select")[Number(focused)]?.focus({ preventScroll: true });

/**
 * Sends a form without leaving the page unless it is accepted, and only once however often it is clicked.
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} button
 * @param {boolean} [hasAgreed] Whether the server's question has been answered with yes.
 * @returns {Promise<void>}
 */
async function post(form, button, hasAgreed) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const data = new FormData(form, button);
  if (hasAgreed) data.set("agreed", "true");
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams([...data].map(([name, value]) => [name, String(value)]));
  const response = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", { method: "POST", body }).catch(() => null);
  if (response?.redirected) return location.assign(response.url);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const question = page.querySelector("form.question p")?.textContent;
  if (question) {
    form.ariaBusy = "false";
    return confirm(`${question} Go on?`) ? post(form, button, true) : undefined;
  }
  const problems = [...page.querySelectorAll(".problem")];
  const box = make("div", "refused-form", ...(problems.length ? problems : [problemBox(await whySilent(data))]));
  document.querySelector(".refused-form")?.remove();
  // A refusal may come with the button that downloads the encoder, which needs its form.
  const offer = page.querySelector("button[form=encoder]")?.parentElement;
  const download = page.getElementById("encoder");
  if (offer && download && !document.getElementById("encoder")) box.append(download, offer);
  (button?.hasAttribute("formaction") ? (button.parentElement ?? form) : form).after(box);
  box.scrollIntoView({ block: "nearest" });
  form.ariaBusy = "false";
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const button = event.submitter instanceof HTMLButtonElement ? event.submitter : null;
  if (!(form instanceof HTMLFormElement) || event.defaultPrevented) return;
  if ((button?.formMethod || form.method) !== "post") return;
  event.preventDefault();
  post(form, button);
});

// Going back must not show the choice that led away from this page.
window.addEventListener("pageshow", () => {
  for (const form of document.forms) {
    form.ariaBusy = null;
    if (form.hasAttribute("data-submit-on-change")) form.reset();
  }
});

for (const button of document.querySelectorAll("button")) {
  const question = button.dataset.confirm;
  if (question) button.addEventListener("click", (event) => confirm(question) || event.preventDefault());
  if (button.hasAttribute("data-copy") && navigator.clipboard) {
    button.hidden = false;
    const text = button.parentElement?.querySelector("input")?.value ?? "";
    button.addEventListener("click", () => navigator.clipboard.writeText(text).then(() => (button.textContent = "Copied")));
  }
  if (button.hasAttribute("data-back") && history.length > 1) {
    button.hidden = false;
    button.addEventListener("click", () => history.back());
  }
}

// On a phone, the answer comes before the settings.
if (matchMedia("(width < 640px)").matches && !document.querySelector("main > .problem")) {
  document.querySelector(".settings-bar")?.removeAttribute("open");
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  // These two step through sentences, and must not also change the menu that was used last.
  if (actsAtOnce(target) && (key === "ArrowLeft" || key === "ArrowRight") && !event.altKey) event.preventDefault();
  // Enter sends a text of one line. With Shift, or in a longer text, it starts a new line.
  if (!(target instanceof HTMLTextAreaElement) || !target.hasAttribute("data-submit-on-enter")) return;
  if (key !== "Enter" || event.shiftKey || event.isComposing || target.value.trim().includes("\n")) return;
  event.preventDefault();
  target.form?.requestSubmit();
});
