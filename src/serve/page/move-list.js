// The moves of a line with their numbers and comments. Each is a button that goes to its position.

import { button, fill, h, set } from "./dom.js";
import { readFen } from "./fen.js";

/** @import { Ply, Position } from "./types.js" */

export class MoveList {
  element = h("div", { class: "move-list", role: "group", "aria-label": "Moves" });
  /** @type {HTMLButtonElement[]} */
  #buttons = [];
  #shown = "";
  #goTo;

  /** @param {(ply: number) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
  }

  /**
   * @param {Position} start
   * @param {Ply[]} plies
   * @param {number} ply how many of them are played
   */
  show(start, plies, ply) {
    const line = JSON.stringify([start, plies]);
    if (line !== this.#shown) this.#build(start, plies);
    this.#shown = line;
    const hadFocus = this.element.contains(document.activeElement);
    // Tab stops at one move only. The arrow keys reach the others.
    this.#buttons.forEach((element, at) => {
      const isStop = at === Math.max(ply - 1, 0);
      set(element, { "aria-current": at + 1 === ply && "true", tabindex: isStop ? 0 : -1 });
    });
    const current = this.#buttons[Math.max(ply - 1, 0)];
    if (hadFocus) current?.focus({ preventScroll: true });
    // Unlike `scrollIntoView`, this leaves the page where it is.
    this.element.scrollTop = (current?.offsetTop ?? 0) - this.element.clientHeight / 2;
  }

  /**
   * @param {Position} start
   * @param {Ply[]} plies
   */
  #build(start, plies) {
    const { whiteToMove, moveNumber } = readFen(start.fen);
    this.#buttons = [];
    const children = plies.flatMap(({ san, mark, comment }, at) => {
      const half = at + (whiteToMove ? 0 : 1);
      const dots = half % 2 === 0 ? "." : (at === 0 || plies[at - 1]?.comment) && "…";
      const number = dots && h("span", { class: "number" }, `${moveNumber + (half >> 1)}${dots} `);
      const move = button({}, () => this.#goTo(at + 1), number, san, mark && h("em", {}, mark));
      this.#buttons.push(move);
      return [move, comment && h("p", { class: "comment" }, comment)];
    });
    fill(this.element, children);
  }
}
