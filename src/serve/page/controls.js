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

/**
 * What each key does now. A key that is left out has nowhere to go.
 * @typedef {Record<string, (() => void) | undefined | false>} Steps
 */

/**
 * The steps along one line.
 * @param {number} ply how many of its moves are played
 * @param {number} plies
 * @param {(ply: number) => void} goTo
 * @returns {Steps}
 */
export function stepsAlong(ply, plies, goTo) {
  return {
    Home: ply > 0 && (() => goTo(0)),
    ArrowLeft: ply > 0 && (() => goTo(ply - 1)),
    ArrowRight: ply < plies && (() => goTo(ply + 1)),
    End: ply < plies && (() => goTo(plies)),
  };
}

const BUTTONS = [
  { key: "Home", name: "First position", path: "M6 5v14M18 5l-8 7l8 7" },
  { key: "ArrowLeft", name: "Previous move", path: "M15 5l-7 7l7 7" },
  { key: "ArrowRight", name: "Next move", path: "M9 5l7 7l-7 7" },
  { key: "End", name: "Last position", path: "M18 5v14M6 5l8 7l-8 7" },
];

export class Controls {
  /** @type {Steps} */
  #steps = {};
  #buttons = BUTTONS.map(({ key, name, path }) =>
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

  /** @param {Steps} steps */
  show(steps) {
    this.#steps = steps;
    // A button that is really disabled would lose the focus.
    this.#buttons.forEach((element, at) => {
      set(element, { "aria-disabled": String(!steps[BUTTONS[at]?.key ?? ""]) });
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
    const step = this.#steps[key];
    if (step) step();
    return Boolean(step) || BUTTONS.some((button) => button.key === key);
  }
}
