// Keeps what explains a role bar in sight: the words above it, and its label.

/**
 * @param {HTMLElement} strip It holds the words, with arcs above and below them.
 * @returns {number} Its sticky `top`, at which the words are all that stays of what is above.
 */
export function topForWords(strip) {
  const MARGIN = 30;
  const word = strip.querySelector(".word")?.getBoundingClientRect().top ?? 0;
  return Math.min(strip.getBoundingClientRect().top - word + MARGIN, 0);
}

/**
 * Moves each wide bar's label to the middle of the part that shows.
 * @param {HTMLElement} diff The box that scrolls.
 */
export function keepLabelsInSight(diff) {
  const place = () => {
    const frame = diff.getBoundingClientRect();
    const gutter = diff.querySelector(".gutter")?.clientWidth ?? 0;
    const start = frame.left + (diff.dir === "rtl" ? 0 : gutter);
    const end = frame.right - (diff.dir === "rtl" ? gutter : 0);
    for (const shape of diff.querySelectorAll(".bar:not(.predicate) > rect")) {
      if (!(shape instanceof SVGRectElement)) continue;
      const { left, right, width } = shape.getBoundingClientRect();
      const marks = /** @type {SVGGraphicsElement[]} */ ([...(shape.parentElement?.querySelectorAll("text, circle") ?? [])]);
      const length = shape.width.baseVal.value;
      const room = Math.max(length - Math.max(...marks.map((mark) => mark.getBBox().width)) - 8, 0) / 2;
      const offCentre = (Math.max(left, start) + Math.min(right, end) - left - right) / 2;
      const shift = Math.min(Math.max((offCentre * length) / (width || 1), -room), room);
      for (const mark of marks) mark.style.translate = `${shift}px`;
    }
  };
  diff.addEventListener("scroll", place, { passive: true });
  new ResizeObserver(place).observe(diff.firstElementChild ?? diff);
}
