// Keys for judging. Each presses a button of the page, which works without this too.

/** Whether an answer is on its way, so that a second press cannot land on a word that was never seen. */
let isSending = false;

document.addEventListener("submit", (event) => {
  if (isSending) event.preventDefault();
  isSending = true;
});
window.addEventListener("pageshow", ({ persisted }) => {
  // After Back, the page would ask about a word that has been judged since.
  if (persisted) location.reload();
  isSending = false;
});
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control instanceof HTMLElement) control.click();
});

export {};
