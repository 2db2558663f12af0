// The search, by the filters of `p16 find`.

import { refresh } from "./api.js";
import { field, h, select } from "./dom.js";
import { FILTERS } from "./filters.js";
import { count, SPEEDS, VARIANTS } from "./format.js";
import { GameList, ORDER } from "./game-list.js";
import { notice } from "./messages.js";
import { NameField } from "./name-field.js";
import { Panel } from "./panel.js";
import * as place from "./place.js";
import * as state from "./state.js";

/** @import { View } from "./types.js" */

/** @typedef {(typeof FILTERS)[number]} Filter */

/** The filters that are always shown. The others are under "More filters". */
const COMMON_NAMES = ["player", "elo", "date", "opening", "result", "speed"];

const PLAYER_FILTERS = ["player", "white", "black", "not-player"];

/**
 * The filters whose value is picked from a menu, and not typed.
 * @type {Record<string, Record<string, string>>}
 */
const CHOICES = {
  result: { "1-0": "White won", "1/2-1/2": "Draw", "0-1": "Black won", "*": "Unfinished" },
  speed: SPEEDS,
  variant: VARIANTS,
  has: {
    clocks: "Clocks",
    evals: "Evaluations",
    "clocks,evals": "Clocks and evaluations",
    comments: "Comments",
    variations: "Side lines",
    marks: "Marks",
  },
  ends: { checkmate: "Checkmate", stalemate: "Stalemate", insufficient: "Insufficient material" },
};

/** @type {Filter[]} */
const ALL = [
  ...FILTERS,
  ["either-side", "Material and pieces for either side", ""],
  ["variations", "Also in side lines", ""],
];
const NAMES = ALL.map(([name]) => name);
const COMMON = COMMON_NAMES.flatMap((wanted) => ALL.filter(([name]) => name === wanted));
/** The check boxes come last. */
const RARE = ALL.filter((filter) => !COMMON.includes(filter)).sort((a, b) => +!a[2] - +!b[2]);

/** @param {Filter} filter */
function control([name, label, example]) {
  if (!example) {
    const box = h("input", { type: "checkbox", name, value: "1" });
    return h("label", { class: "check" }, box, label);
  }
  const choices = CHOICES[name];
  if (choices) return field(label, select({ name }, { "": "Any", ...choices }));
  const typed = { autocapitalize: "off", spellcheck: "false" };
  const input = h("input", { type: "text", name, placeholder: example, ...typed });
  if (!PLAYER_FILTERS.includes(name)) return field(label, input);
  return new NameField(label, input, () => input.form?.requestSubmit()).element;
}

/**
 * Shows a filter's value. An address may hold one that no item of a menu has, such as a list.
 * @param {HTMLInputElement | HTMLSelectElement} control
 */
function showValue(control) {
  const value = state.get(control.name);
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    control.checked = value !== "";
    return;
  }
  control.value = value;
  if (control instanceof HTMLSelectElement && control.value !== value)
    control.append(h("option", { value, selected: true }, value));
}

/** @implements {View} */
export class Search {
  #rare = h(
    "details",
    {},
    h("summary", {}, "More filters"),
    h("div", { class: "fields" }, ...RARE.map(control)),
  );
  #form = h(
    "form",
    { class: "card search", role: "search" },
    h("div", { class: "fields" }, ...COMMON.map(control)),
    this.#rare,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Search"),
      h("a", { class: "button", href: state.address({ view: "search" }) }, "Clear"),
      h(
        "span",
        { class: "muted" },
        "A range is A..B, and either end may be left out. In a name, * is any text.",
      ),
    ),
  );
  #count = new Panel("Counting the games");
  #games = new GameList();
  #results = h("section", { class: "card found" }, this.#count.element, this.#games.element);
  /** The visit whose filters the form was given. Until the next one, it keeps what is typed. */
  #visit = 0;

  element = h("main", { class: "cards" }, this.#form, this.#results);

  constructor() {
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const values = [...new FormData(this.#form)].map(([name, value]) => [
        name,
        String(value).trim(),
      ]);
      const filters = Object.fromEntries(values);
      const address = state.address({ view: "search", ...filters, ...state.pick(ORDER) });
      if (state.isAt(address)) refresh();
      state.visit(address);
      place.reveal(this.#results);
    });
  }

  update() {
    if (this.#visit !== state.visits) {
      this.#visit = state.visits;
      this.#form.querySelectorAll("input").forEach(showValue);
      this.#form.querySelectorAll("select").forEach(showValue);
      this.#rare.open ||= RARE.some(([name]) => state.get(name));
    }
    const filters = state.pick(NAMES);
    this.#games.load(filters, {}, "No game passes all of these filters.");
    this.#count.load("count", filters, ({ games, notices }) => {
      this.#games.setTotal(games);
      return [h("h2", { role: "status" }, count(games, "game")), ...notices.map(notice)];
    });
  }

  leave() {
    this.#count.clear();
    this.#games.clear();
  }
}
