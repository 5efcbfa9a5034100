// Remembers the edits to each playground in this browser, so that the home page's list leads back to them.

const KEY = "parselens-playground:";

/** @param {string} query The page's edits. */
export function remember(query) {
  localStorage.setItem(KEY + location.pathname, query);
}

for (const link of document.querySelectorAll(".recent a")) {
  if (link instanceof HTMLAnchorElement) link.search = localStorage.getItem(KEY + link.pathname) ?? link.search;
}
