// The arrows and circles that comments draw on the board, as `[%cal Ge2e4]` and `[%csl Rd5]` do.

import { svg } from "./dom.js";
import { FILES } from "./fen.js";

/** @type {Record<string, string>} */
const COLOURS = { R: "red", Y: "yellow", B: "blue" };

/**
 * The middle of a square, on a board that is 8 wide.
 * @param {string} square
 * @param {boolean} isFlipped
 */
function middle(square, isFlipped) {
  const [x, y] = [FILES.indexOf(square.charAt(0)) + 0.5, 8.5 - Number(square.charAt(1))];
  return isFlipped ? { x: 8 - x, y: 8 - y } : { x, y };
}

/**
 * @param {string} text a colour's letter, and one square for a circle or two for an arrow
 * @param {boolean} isFlipped
 */
export function shape(text, isFlipped) {
  const attributes = { class: COLOURS[text.charAt(0)] ?? "green", "data-shape": text };
  const from = middle(text.slice(1, 3), isFlipped);
  const to = middle(text.slice(-2), isFlipped);
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  if (length === 0) return svg("circle", { ...attributes, cx: from.x, cy: from.y, r: 0.45 });
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return svg("path", {
    ...attributes,
    d: `M0.2 -0.08H${length - 0.4}v-0.16l0.4 0.24l-0.4 0.24v-0.16H0.2z`,
    transform: `translate(${from.x} ${from.y}) rotate(${degrees})`,
  });
}
