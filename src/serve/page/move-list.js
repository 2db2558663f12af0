// The moves of a line, with their symbols, comments and side lines. Each move is a button that goes
// to its position.

import { button, fill, h, set } from "./dom.js";
import { evaluation, symbol } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Line, Move, Place } from "./types.js" */

/**
 * `12. ` before a move of White, and `12… ` before one of Black that follows no move directly.
 * @param {Line[]} lines
 * @param {Place} place
 * @param {boolean} followsMove
 */
export function numberOf(lines, [line, ply], followsMove) {
  const before = (lines[line]?.plies_before ?? 0) + ply - 1;
  const number = Math.floor(before / 2) + 1;
  if (before % 2 === 0) return `${number}. `;
  return followsMove ? "" : `${number}… `;
}

/** @param {Move} move */
export function symbolsOf({ nags = [] }) {
  return nags.map(symbol).map(([text, meaning]) => h("em", { title: meaning }, text));
}

export class MoveList {
  element = h("div", { class: "move-list", role: "group" });
  /**
   * By their places.
   * @type {Map<string, HTMLButtonElement>}
   */
  #buttons = new Map();
  /** @type {Line[]} */
  #lines = [];
  /** @type {(place: Place, move: Move) => boolean} */
  #isMarked = () => false;
  #goTo;

  /**
   * @param {string} name
   * @param {(place: Place) => void} goTo
   */
  constructor(name, goTo) {
    set(this.element, { "aria-label": name });
    this.#goTo = goTo;
  }

  /**
   * @param {Line[]} lines
   * @param {number} line the one to list
   * @param {(place: Place, move: Move) => boolean} isMarked whether a search matched a move
   */
  build(lines, line = 0, isMarked = () => false) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#lines = lines;
    this.#isMarked = isMarked;
    this.#buttons = new Map();
    fill(this.element, this.#children(line));
    if (hadFocus) this.#first()?.focus({ preventScroll: true });
  }

  #first() {
    return this.element.querySelector("button");
  }

  /** @param {Place} place */
  show(place) {
    const hadFocus = this.element.contains(document.activeElement);
    const current = this.#buttons.get(String(place));
    // Tab stops at one move only. The arrow keys reach the others.
    const stop = current ?? this.#first();
    for (const element of this.element.querySelectorAll("[tabindex='0']"))
      set(element, { "aria-current": undefined, tabindex: -1 });
    if (!stop) return;
    set(stop, { "aria-current": stop === current && "true", tabindex: 0 });
    if (hadFocus) stop.focus({ preventScroll: true });
    // Unlike `scrollIntoView`, this leaves the page where it is.
    this.element.scrollTop = stop.offsetTop - this.element.clientHeight / 2;
  }

  /**
   * @param {number} line
   * @returns {Child[]}
   */
  #children(line) {
    const { comment, moves = [] } = this.#lines[line] ?? {};
    /** @param {string | undefined} text */
    const said = (text) => text && h("span", { class: "comment" }, text);
    let followsMove = false;
    const children = moves.flatMap((move, at) => {
      const element = this.#button([line, at + 1], move, followsMove);
      const sideLines = (move.lines ?? []).filter((other) => !this.#lines[other]?.is_engine);
      // A word such as "book" after move upon move is shown once, at the last of them.
      const words = move.comment === moves[at + 1]?.comment ? undefined : move.comment;
      followsMove = !words && sideLines.length === 0;
      const score = move.depth && move.eval && `${evaluation(move.eval)}/${move.depth}`;
      return [
        score ? h("span", { class: "scored" }, element, h("small", {}, score)) : element,
        said(words),
        ...sideLines.map((other) => h("span", { class: "side-line" }, ...this.#children(other))),
      ];
    });
    return [said(comment), ...children];
  }

  /**
   * @param {Place} place
   * @param {Move} move
   * @param {boolean} followsMove
   */
  #button(place, move, followsMove) {
    const number = numberOf(this.#lines, place, followsMove);
    const isMarked = this.#isMarked(place, move);
    const element = button(
      { tabindex: -1, class: isMarked && "marked", title: isMarked && "The search matched here" },
      () => this.#goTo(place),
      number && h("span", { class: "number" }, number),
      move.san,
      ...symbolsOf(move),
    );
    this.#buttons.set(String(place), element);
    return element;
  }
}
