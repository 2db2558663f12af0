// What the server remarks or refuses, in the words of the page.

import { button, h } from "./dom.js";
import { FILTERS } from "./filters.js";
import * as state from "./state.js";

/** The labels of the fields, by the names that the server has for them. */
const LABELS = new Map([
  ...FILTERS.map(([name, label]) => /** @type {const} */ ([name, label])),
  ["since", "From"],
  ["until", "Until"],
  ["speeds", "Speed"],
  ["ratings", "Mean rating"],
  ["color", "Colour"],
  ["play", "Moves"],
  ["fen", "FEN"],
]);

/** @param {string} text */
export function withLabel(text) {
  return text.replace(/^[a-z-]+(?=:| ")/, (name) => LABELS.get(name) ?? name);
}

/** @param {unknown} error */
export function causeOf(error) {
  return withLabel(error instanceof Error ? error.message : String(error));
}

/** @param {string} text */
export function empty(text) {
  return h("p", { class: "empty" }, text);
}

/**
 * The names that the server offers for one that nobody has, each as a button that takes it.
 * @param {string} filter
 * @param {string} quoted
 */
function offers(filter, quoted) {
  // Beside the board, one field holds the name for either colour.
  const field = state.get(filter) ? filter : "player";
  return quoted.split('", "').flatMap((name, at) => {
    const take = () => state.visit(state.addressWith({ [field]: name, page: "" }));
    return [at > 0 && " · ", button({ class: "plain link" }, take, name)];
  });
}

/**
 * One of the server's remarks. It writes commands between backticks.
 * @param {string} text
 */
export function notice(text) {
  const [, start, filter = "", quoted = ""] =
    /^(([a-z-]+) ".*": no player has that name; the nearest \w+ )"(.*)"$/s.exec(text) ?? [];
  const parts = start
    ? [withLabel(start), ...offers(filter, quoted)]
    : withLabel(text)
        .split("`")
        .map((part, at) => (at % 2 ? h("code", {}, part) : part));
  return h("p", { class: "notice" }, ...parts);
}
