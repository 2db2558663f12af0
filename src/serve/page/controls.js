// The buttons and keys that step through a line and flip the board.

import { button, h, set, svg } from "./dom.js";
import * as state from "./state.js";

/** @param {string} path */
function icon(path) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: path }),
  );
}

export class Controls {
  #ply = 0;
  #plies = 0;
  #goTo;
  #steps = [
    { key: "Home", name: "First position", path: "M6 5v14M18 5l-8 7l8 7", to: () => 0 },
    { key: "ArrowLeft", name: "Previous move", path: "M15 5l-7 7l7 7", to: () => this.#ply - 1 },
    { key: "ArrowRight", name: "Next move", path: "M9 5l7 7l-7 7", to: () => this.#ply + 1 },
    { key: "End", name: "Last position", path: "M18 5v14M6 5l8 7l-8 7", to: () => this.#plies },
  ];
  #buttons = this.#steps.map(({ key, name, path }) =>
    button({ "aria-label": name, title: name }, () => this.press(key), icon(path)),
  );

  element = h(
    "div",
    { class: "controls" },
    ...this.#buttons,
    button(
      { "aria-label": "Flip the board", title: "Flip the board (F)" },
      () => this.press("f"),
      icon("M8 19V5M4 9l4-4l4 4M16 5v14M12 15l4 4l4-4"),
    ),
  );

  /** @param {(ply: number) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
  }

  /**
   * @param {number} ply
   * @param {number} plies
   */
  show(ply, plies) {
    this.#ply = ply;
    this.#plies = plies;
    // A button that is really disabled would lose the focus.
    this.#buttons.forEach((element, at) => {
      set(element, { "aria-disabled": String(ply === (at < 2 ? 0 : plies)) });
    });
  }

  /**
   * Says whether the key is one of its own.
   * @param {string} key
   */
  press(key) {
    if (key.toLowerCase() === "f") {
      state.adjust({ flip: state.get("flip") ? "" : "1" });
      return true;
    }
    const ply = this.#steps.find((step) => step.key === key)?.to();
    if (ply === undefined) return false;
    if (ply >= 0 && ply <= this.#plies && ply !== this.#ply) this.#goTo(ply);
    return true;
  }
}
