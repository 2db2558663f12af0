// The field under the board, which takes a move, several moves, a FEN or a whole game.

import { ask, Refusal } from "./api.js";
import { h } from "./dom.js";
import { causeOf } from "./messages.js";

/** @import { Params } from "./api.js" */
/** @import { Pasted } from "./types.js" */

/** The server takes no more. It would close the connection, and the browser would not say why. */
const MOST_BYTES = 2 ** 20;

export class PasteField {
  #input = h("input", {
    type: "text",
    placeholder: "A move, a FEN or a game",
    "aria-label": "Move, FEN or game",
    autocapitalize: "off",
    spellcheck: "false",
  });
  #board;
  #onPasted;
  failure = h("p", { class: "failure", role: "alert", hidden: true });
  element = h("form", { class: "paste" }, this.#input, h("button", {}, "Go"));

  /**
   * @param {() => Params} board gives its variant, the start of its line, and its position
   * @param {(pasted: Pasted) => void} onPasted
   */
  constructor(board, onPasted) {
    this.#board = board;
    this.#onPasted = onPasted;
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#input.value.trim()) void this.#read(this.#input.value);
    });
    // The field would drop the line ends, which close the comments that start with a semicolon.
    this.#input.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text").trim() ?? "";
      if (!text.includes("\n")) return;
      event.preventDefault();
      void this.#read(text);
    });
  }

  /** @param {string} text */
  async #read(text) {
    try {
      const body = new Blob([text]);
      if (body.size > MOST_BYTES) throw new Refusal("The text may have at most 1 MiB.");
      const pasted = await ask("paste", this.#board(), { method: "POST", body });
      this.#input.value = "";
      this.#onPasted(pasted);
    } catch (error) {
      this.failure.textContent = causeOf(error);
      this.failure.hidden = false;
    }
  }
}
