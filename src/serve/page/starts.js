// The starting positions of Chess960 games, with their counts. Each is a link to its position.

import { h } from "./dom.js";
import { count, digits } from "./format.js";
import { empty } from "./messages.js";
import { Panel } from "./panel.js";
import * as state from "./state.js";

/** @import { Params } from "./api.js" */
/** @import { Start } from "./types.js" */

/**
 * White's first rank for a start of Chess960, and the whole FEN for any other position.
 * @param {string} fen
 */
function nameOf(fen) {
  return /^\w{8}\/p{8}\/8\/8\/8\/8\/P{8}\/(\w{8}) w /.exec(fen)?.[1] ?? fen;
}

export class Starts {
  #panel = new Panel("Counting the starts");
  element = h("section", { class: "card", hidden: true }, this.#panel.element);

  /**
   * @param {Params} filters
   * @param {string} shown the FEN in which the board's line starts
   */
  load(filters, shown) {
    const variant = state.get("variant");
    this.element.hidden = variant !== "chess960";
    if (this.element.hidden) return this.clear();
    const kept = { variant, ...filters, ...state.pick(["flip", "sort", "reverse"]) };
    /** @param {Start} start */
    const link = ({ fen, games }) =>
      h(
        "a",
        { class: "button", href: state.address({ ...kept, fen }), "aria-current": fen === shown },
        h("code", {}, nameOf(fen)),
        h("span", { class: "muted" }, ` ${digits(games)}`),
      );
    /** @param {Start[]} starts */
    const render = (starts) => [
      h("h2", {}, count(starts.length, "starting position")),
      starts.length > 0
        ? h("nav", { class: "starts", "aria-label": "Starting positions" }, ...starts.map(link))
        : empty("No game of Chess960 passes the filters."),
    ];
    this.#panel.load("starts", { variant, ...filters }, render, JSON.stringify([kept, shown]));
  }

  clear() {
    this.#panel.clear();
  }
}
