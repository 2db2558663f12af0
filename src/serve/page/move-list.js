// The moves of a line, with their symbols, comments and side lines. Each move is a button that goes
// to its position.

import { button, fill, h, set } from "./dom.js";
import { readFen } from "./fen.js";
import { evaluation, symbol } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Line, Move, Place } from "./types.js" */

/**
 * `12. ` before a move of White, and `12… ` before one of Black that follows no move directly.
 * @param {Move} move
 * @param {boolean} followsMove
 */
export function numberOf({ fen }, followsMove) {
  const { whiteToMove, moveNumber } = readFen(fen);
  if (!whiteToMove) return `${moveNumber}. `;
  return followsMove ? "" : `${moveNumber - 1}… `;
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
      followsMove = !move.comment && sideLines.length === 0;
      return [
        element,
        move.depth && move.eval && h("small", {}, `${evaluation(move.eval)}/${move.depth}`),
        said(move.comment),
        ...sideLines.map((other) => h("span", { class: "side-line" }, ...this.#children(other))),
      ];
    });
    return [said(comment), ...children.map((child) => child || null)];
  }

  /**
   * @param {Place} place
   * @param {Move} move
   * @param {boolean} followsMove
   */
  #button(place, move, followsMove) {
    const number = numberOf(move, followsMove);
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
