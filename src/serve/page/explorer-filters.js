// The filters beside the board: rating, speed, date, variant, and a player with a colour.

import { button, field, h, select } from "./dom.js";
import { SPEEDS, VARIANTS } from "./format.js";
import { NameField } from "./name-field.js";
import * as state from "./state.js";

/** The parameters that narrow the games. The variant is part of the position. */
export const FILTERS = ["ratings", "speeds", "since", "until", "player", "color"];
const BANDS = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500];

/** @param {Record<string, string>} changes */
function change(changes) {
  state.visit(state.addressWith({ ...changes, page: "" }));
}

/**
 * Checkboxes for the items of a list.
 * @param {string} name
 * @param {string} legend
 * @param {[string, string][]} items values and labels
 */
function chips(name, legend, items) {
  const boxes = items.map(([value]) => h("input", { type: "checkbox", name, value }));
  const labels = items.map(([, label], at) =>
    h("label", { class: "chip" }, boxes[at], h("span", {}, label)),
  );
  const element = h("fieldset", {}, h("legend", {}, legend), ...labels);
  element.addEventListener("change", () => {
    change({ [name]: boxes.flatMap((box) => (box.checked ? [box.value] : [])).join(",") });
  });
  return element;
}

/** @param {number} start */
function bandLabel(start) {
  if (start === 0) return "<1000";
  return start === BANDS.at(-1) ? `${start}+` : String(start);
}

export class ExplorerFilters {
  #variant = select({}, VARIANTS);
  #fields = {
    player: h("input", {
      type: "text",
      placeholder: "Anybody",
      autocapitalize: "off",
      spellcheck: "false",
    }),
    color: select({}, { "": "Either", white: "White", black: "Black" }),
    since: h("input", { type: "text", placeholder: "2013-01" }),
    until: h("input", { type: "text", placeholder: "2025" }),
  };
  #summary = h("span", { class: "muted" });
  #clear = button(
    { class: "plain link clear" },
    () => change(Object.fromEntries(FILTERS.map((name) => [name, ""]))),
    "Clear the filters",
  );

  element = h(
    "details",
    { class: "card filters" },
    h("summary", {}, h("h2", {}, "Filters"), this.#summary),
    chips(
      "ratings",
      "Mean rating",
      BANDS.map((start) => [String(start), bandLabel(start)]),
    ),
    chips("speeds", "Speed", Object.entries(SPEEDS)),
    h(
      "div",
      { class: "fields" },
      new NameField("Player", this.#fields.player, () => change(this.typed())).element,
      field("Colour", this.#fields.color),
      field("Variant", this.#variant),
      field("From", this.#fields.since),
      field("Until", this.#fields.until),
    ),
    this.#clear,
  );

  constructor() {
    for (const [name, control] of Object.entries(this.#fields)) {
      control.addEventListener("change", () => {
        const flip = name === "color" && { flip: control.value === "black" ? "1" : "" };
        change({ [name]: control.value.trim(), ...flip });
      });
    }
    // The line stays, because an arrow key passes through other variants on its way.
    this.#variant.addEventListener("change", () => change({ variant: this.#variant.value }));
  }

  /** The values of the fields, also of one in which Enter was not pressed yet. */
  typed() {
    const fields = Object.entries(this.#fields);
    return Object.fromEntries(fields.map(([name, control]) => [name, control.value.trim()]));
  }

  update() {
    this.#variant.value = state.get("variant") || "standard";
    for (const [name, control] of Object.entries(this.#fields)) {
      // What is being typed into one field outlasts a change of another.
      if (control.dataset.shown !== state.get(name)) control.value = state.get(name);
      control.dataset.shown = state.get(name);
    }
    for (const box of this.element.querySelectorAll("input")) {
      if (box.type === "checkbox") box.checked = state.list(box.name).includes(box.value);
    }
    const { player, color, since, until } = state.pick(FILTERS);
    const parts = [
      VARIANTS[this.#variant.value],
      player && (color ? `${player} as ${color}` : player),
      state.list("ratings").map(Number).map(bandLabel).join(", "),
      state
        .list("speeds")
        .map((speed) => SPEEDS[speed] ?? speed)
        .join(", "),
      since && `from ${since}`,
      until && `until ${until}`,
    ];
    this.#summary.textContent = parts.filter(Boolean).join(" · ");
    this.#clear.hidden = !FILTERS.some(state.get);
  }
}
