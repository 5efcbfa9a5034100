// Brings parts of a page up to date from the server, which does all the drawing.

/**
 * Fetches a page, and puts the contents of its `data-live` elements into those of this one.
 * @param {string} address
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export async function refresh(address, signal) {
  const response = await fetch(address, { signal: signal ?? null });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  signal?.throwIfAborted();
  if (!response.ok) throw new Error(page.querySelector(".problem")?.textContent?.trim() ?? response.statusText);
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // Leaving what has not changed keeps a screen reader from saying it again.
    if (!fresh || fresh.isEqualNode(part)) continue;
    const wereOpen = [...part.querySelectorAll("details")].map((details) => details.open);
    const focused = [...part.querySelectorAll("select")].findIndex((select) => select === document.activeElement);
    part.replaceChildren(...fresh.childNodes);
    part.querySelectorAll("select")[focused]?.focus({ preventScroll: true });
    part.querySelectorAll("details").forEach((details, index) => (details.open ||= wereOpen[index] ?? false));
  }
}
