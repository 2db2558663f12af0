// A field for a player's name, which offers the names that fit what is typed.

import { ask } from "./api.js";
import { field, fill, h, set } from "./dom.js";
import { count } from "./format.js";

let fields = 0;

export class NameField {
  #list = h("ul", {
    role: "listbox",
    id: `names-${++fields}`,
    "aria-label": "Names",
    hidden: true,
  });
  /** @type {string[]} */
  #names = [];
  /** The place of the name that the arrow keys have reached, or -1. */
  #active = -1;
  #isAsking = false;
  #wantsOffers = false;
  #input;
  #onPick;
  element;

  /**
   * @param {string} label
   * @param {HTMLInputElement} input
   * @param {() => void} onPick called once the input holds the name that was picked
   */
  constructor(label, input, onPick) {
    this.#input = input;
    this.#onPick = onPick;
    this.element = h("div", { class: "name-field" }, field(label, input), this.#list);
    const attributes = { "aria-autocomplete": "list", "aria-controls": this.#list.id };
    set(input, { role: "combobox", autocomplete: "off", "aria-expanded": "false", ...attributes });
    // The server counts all names when it is first asked, so it is asked before the first letter.
    input.addEventListener("focus", () => void this.#ask());
    input.addEventListener("input", () => {
      this.#wantsOffers = true;
      void this.#ask();
    });
    input.addEventListener("blur", () => this.#close());
    input.addEventListener("keydown", (event) => this.#press(event));
    // A click on a name leaves the focus in the field.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** One request at a time is made, and none is stopped, so that the first one can finish its count. */
  async #ask() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    const text = this.#input.value;
    const offers = await ask("names", { text }).catch(() => []);
    this.#isAsking = false;
    if (!this.#wantsOffers) return;
    if (text !== this.#input.value) return void this.#ask();
    const options = offers.map(({ name, games }, at) => {
      const option = h(
        "li",
        { role: "option", id: `${this.#list.id}-${at}` },
        h("bdi", {}, name),
        h("span", { class: "muted" }, count(games, "game")),
      );
      option.addEventListener("click", () => this.#pick(name));
      return option;
    });
    fill(this.#list, options);
    this.#show(offers.map(({ name }) => name));
  }

  /**
   * @param {string[]} names
   * @param {number} active
   */
  #show(names, active = -1) {
    this.#names = names;
    this.#active = active;
    this.#list.hidden = names.length === 0;
    // The list may be wider than its field, and must stay on the screen.
    const { left } = this.element.getBoundingClientRect();
    this.#list.classList.toggle("leftward", left > innerWidth / 2 - 20);
    const options = [...this.#list.children];
    options.forEach((option, at) => set(option, { "aria-selected": String(at === active) }));
    const expanded = { "aria-expanded": String(names.length > 0) };
    set(this.#input, { ...expanded, "aria-activedescendant": options[active]?.id });
  }

  #close() {
    this.#wantsOffers = false;
    this.#show([]);
  }

  /** @param {string} name */
  #pick(name) {
    this.#input.value = name;
    this.#close();
    this.#onPick();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const { length } = this.#names;
    const name = this.#names[this.#active];
    if (step && length > 0) {
      event.preventDefault();
      this.#show(this.#names, (Math.max(this.#active + step, -1) + length) % length);
    } else if (event.key === "Enter" && name !== undefined) {
      event.preventDefault();
      this.#pick(name);
    } else if (event.key === "Enter" || event.key === "Escape") {
      this.#close();
    }
  }
}
