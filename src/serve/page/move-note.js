// What a game says of the move on the board: its comment, its figures and an engine's line.

import { fill, h } from "./dom.js";
import { duration, evaluation } from "./format.js";
import { MoveList, numberOf, symbolsOf } from "./move-list.js";
import { moveAt } from "./tree.js";

/** @import { Line, Move, Place } from "./types.js" */

/**
 * @param {string} number
 * @param {Move} move
 */
function heading(number, move) {
  const figures = [
    move.depth && `depth ${move.depth}`,
    typeof move.spent === "number" && duration(move.spent),
  ];
  return h(
    "h2",
    {},
    number + move.san,
    ...symbolsOf(move),
    move.eval && h("span", { class: "evaluation" }, evaluation(move.eval)),
    h("span", { class: "muted figures" }, figures.filter(Boolean).join(" · ")),
  );
}

export class MoveNote {
  element = h("section", { class: "card note", "aria-label": "This move" });
  /** The place of the move that it is about. */
  #shown = "";
  /** @type {MoveList[]} */
  #engineLines = [];
  #lines;
  #goTo;

  /**
   * @param {Line[]} lines
   * @param {(place: Place) => void} goTo
   */
  constructor(lines, goTo) {
    this.#lines = lines;
    this.#goTo = goTo;
  }

  /** @param {Place} place */
  show(place) {
    // While an engine's line is played through, the note stays with the move that has the line.
    const line = this.#lines[place[0]];
    const about = line?.is_engine && line.owner ? line.owner : place;
    if (String(about) !== this.#shown) this.#build(about);
    this.#shown = String(about);
    for (const list of this.#engineLines) list.show(place);
  }

  /** @param {Place} place */
  #build(place) {
    const move = moveAt(this.#lines, place);
    const { comment, details } = move ?? this.#lines[0] ?? {};
    const engineLines = (move?.lines ?? []).filter((line) => this.#lines[line]?.is_engine);
    this.#engineLines = engineLines.map((line) => {
      const list = new MoveList("Engine line", this.#goTo);
      list.build(this.#lines, line);
      return list;
    });
    fill(this.element, [
      move ? heading(numberOf(this.#lines, place, false), move) : h("h2", {}, "Start"),
      comment && h("p", { class: "said", dir: "auto" }, comment),
      engineLines.length > 0 && h("p", { class: "muted figures" }, "The engine expected:"),
      ...this.#engineLines.map((list) => list.element),
      details && h("p", { class: "muted details" }, details),
    ]);
  }
}
