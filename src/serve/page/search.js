// The search, by the filters of `p16 find`.

import { field, h, select } from "./dom.js";
import { count, SPEEDS, VARIANTS } from "./format.js";
import { GameList } from "./game-list.js";
import { notice, Panel } from "./panel.js";
import * as state from "./state.js";

/** @import { View } from "./types.js" */

/**
 * A filter's name, its label, and an example, its choices, or nothing if it is a flag.
 * @typedef {[string, string, (string | Record<string, string>)?]} Filter
 */

/** @type {Filter[]} */
const COMMON = [
  ["player", "Player", "Carlsen*"],
  ["elo", "Both ratings", "2000..2400"],
  ["date", "Date", "2024-03..2024-05"],
  ["opening", "Opening", "Najdorf"],
  [
    "result",
    "Result",
    { "1-0": "White won", "1/2-1/2": "Draw", "0-1": "Black won", "*": "Unfinished" },
  ],
  ["speed", "Speed", SPEEDS],
];

/** @type {Filter[]} */
const RARE = [
  ["white", "White", "Name"],
  ["black", "Black", "Name"],
  ["not-player", "Without the player", "Name"],
  ["event", "Event", "Olympiad"],
  ["white-elo", "White's rating", "2200.."],
  ["black-elo", "Black's rating", "..1500"],
  ["average-elo", "Mean rating", "1600..1799"],
  ["eco", "ECO", "B20..B99"],
  ["time-control", "Time control, in seconds", "180+2"],
  ["variant", "Variant", VARIANTS],
  ["plies", "Half-moves", "..20"],
  ["has", "Has", { clocks: "Clocks", evals: "Evaluations", "clocks,evals": "Both" }],
  ["moves", "Starts with", "1. e4 * 2. Ke2"],
  ["played", "Has the move", "N*#"],
  [
    "ends",
    "Ends in",
    { checkmate: "Checkmate", stalemate: "Stalemate", insufficient: "Insufficient material" },
  ],
  ["fen", "Reaches the FEN", "8/8/4k3/8/4K3/4P3/8/8"],
  ["material", "Reaches the material", "KRPkr"],
  ["pieces", "Has these pieces", "8/8/8/3N4/8/8/8/8"],
  ["tag", "Tag", "Termination=Abandoned"],
  ["id", "Lichess id or address", "abcd1234"],
  ["scout", "Scoutfish query", '{"white-move": "O-O-O"}'],
  ["either-side", "Material and pieces for either side"],
  ["no-bots", "No bots"],
  ["problems", "Only problem games"],
];

const NAMES = [...COMMON, ...RARE].map(([name]) => name);

/** @param {Filter} filter */
function control([name, label, kind]) {
  if (kind === undefined) {
    return h(
      "label",
      { class: "check" },
      h("input", { type: "checkbox", name, value: "1" }),
      label,
    );
  }
  if (typeof kind !== "string") return field(label, select({ name }, { "": "Any", ...kind }));
  return field(
    label,
    h("input", {
      type: "text",
      name,
      placeholder: kind,
      autocapitalize: "off",
      spellcheck: "false",
    }),
  );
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

  element = h(
    "main",
    { class: "cards" },
    this.#form,
    h("section", { class: "card" }, this.#count.element, this.#games.element),
  );

  constructor() {
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const values = [...new FormData(this.#form)].map(([name, value]) => [
        name,
        String(value).trim(),
      ]);
      state.visit(state.address({ view: "search", ...Object.fromEntries(values) }));
    });
  }

  update() {
    for (const input of [
      ...this.#form.querySelectorAll("input"),
      ...this.#form.querySelectorAll("select"),
    ]) {
      if (input instanceof HTMLInputElement && input.type === "checkbox")
        input.checked = state.get(input.name) !== "";
      else input.value = state.get(input.name);
    }
    this.#rare.open ||= RARE.some(([name]) => state.get(name));
    const filters = state.pick(NAMES);
    this.#games.load(filters, {}, "No game passes all of these filters.");
    void this.#count.load("count", filters, ({ games, notices }) => [
      h("h2", { role: "status" }, count(games, "game")),
      ...notices.map(notice),
    ]);
  }

  leave() {
    this.#count.stop();
    this.#games.clear();
  }
}
