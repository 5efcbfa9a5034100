// Keeps the reader's place when a page is loaded again with other choices, or is returned to from a sentence.

const KEY = "parselens-places";
const KEPT = 8;

/** @typedef {{path: string, page: string | null, top: number, boxes: [number, number][]}} Place */

/** @type {Place[]} The latest first. */
const places = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
const boxes = () => [...document.querySelectorAll(".diff, .scroll")];
const page = () => new URLSearchParams(location.search).get("page");
const isSentence = (/** @type {string} */ path) => /\/sentences\/\d+/.test(path);

function restore() {
  const [last] = places;
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isReturn = last && (last.path === location.pathname || (isSentence(last.path) && !isSentence(location.pathname)));
  const place = places.find((saved) => saved.path === location.pathname && saved.page === page());
  // The browser itself knows where Back leads, and a page that takes the focus has something to say first.
  if (!isReturn || !place || document.querySelector("[autofocus]") || visit?.type === "back_forward") return;
  boxes().forEach((box, index) => box.scrollTo(...(place.boxes[index] ?? [0, 0])));
  scrollTo(0, place.top);
  document.querySelector(":target, .problem")?.scrollIntoView({ block: "nearest" });
}

window.addEventListener("load", restore);
window.addEventListener("pagehide", () => {
  const here = { path: location.pathname, page: page(), top: scrollY, boxes: boxes().map((box) => [box.scrollLeft, box.scrollTop]) };
  /** @type {Place[]} */
  const known = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
  const others = known.filter(({ path }) => path !== here.path && !isSentence(path));
  sessionStorage.setItem(KEY, JSON.stringify([here, ...others].slice(0, KEPT)));
});

export {};
