// All games of a position or a search: in an order, in pages, and as a download.

import { query, refreshes } from "./api.js";
import { fill, h, select } from "./dom.js";
import { Download } from "./download.js";
import { digits } from "./format.js";
import { gameRows } from "./game-rows.js";
import { empty } from "./messages.js";
import { Panel } from "./panel.js";
import * as place from "./place.js";
import * as state from "./state.js";

/** @import { Params } from "./api.js" */
/** @import { Page } from "./types.js" */

/** The parameters of the order. */
export const ORDER = ["sort", "reverse"];

/** By the values of `sort` and `reverse`. */
const ORDERS = {
  ",": "In archive order",
  "elo,": "Highest rated first",
  "elo,1": "Lowest rated first",
  "date,": "Newest first",
  "date,1": "Oldest first",
  "plies,": "Longest first",
  "plies,1": "Shortest first",
};

function currentPage() {
  return state.number("page", 1, 1e9, 1);
}

export class GameList {
  #panel = new Panel("Looking for games", () => this.#showPage(undefined));
  #order = select({ "aria-label": "Order" }, ORDERS);
  #download = new Download();
  #tools = h("div", { class: "actions list-tools" }, this.#order, this.#download.link);
  #pager = h("nav", { class: "pager", "aria-label": "Pages" });
  /** Which games these are. */
  #games = "";
  /** @type {Page | undefined} */
  #page;
  /** @type {number | undefined} */
  #total;

  element = h(
    "div",
    { class: "cards game-list" },
    this.#tools,
    this.#download.status,
    this.#panel.element,
    this.#pager,
  );

  constructor() {
    this.#order.addEventListener("change", () => {
      const [sort = "", reverse = ""] = this.#order.value.split(",");
      state.visit(state.addressWith({ sort, reverse, page: "" }));
    });
  }

  /**
   * Shows the page and the order that the state names.
   * @param {Params} params which games
   * @param {Params} replay the state in which a game's replay opens
   * @param {string} none what to say if there are no games
   */
  load(params, replay, none) {
    const games = `${refreshes} ${query(params)}`;
    if (games !== this.#games) this.#total = undefined;
    this.#games = games;
    const { sort = "", reverse } = state.pick(ORDER);
    const ordered = { ...params, sort, reverse: sort && reverse ? "1" : "" };
    this.#order.value = `${ordered.sort},${ordered.reverse}`;
    this.#download.offer(ordered);
    /** @param {Page} page */
    const render = (page) => {
      this.#showPage(page);
      if (page.games.length > 0) return [gameRows(page.games, replay)];
      return [empty(currentPage() === 1 ? none : "The games end before this page.")];
    };
    this.#panel.load("games", { ...ordered, page: String(currentPage()) }, render, query(replay));
    this.#showPage(this.#page);
  }

  /** @param {number | undefined} total how many games there are, once they are counted */
  setTotal(total) {
    this.#total = total;
    this.#showPage(this.#page);
  }

  /** @param {Page | undefined} shown */
  #showPage(shown) {
    const page = currentPage();
    const hasNoGames = this.#total === 0 || (shown?.games.length === 0 && page === 1);
    this.#page = shown;
    this.#tools.hidden = hasNoGames;
    this.#pager.hidden = hasNoGames || !shown;
    if (!shown) return;
    const isLast = !shown.more && shown.games.length > 0;
    const last = isLast ? page : Math.ceil((this.#total ?? 0) / shown.page_games);
    fill(this.#pager, [
      this.#pageLink("First", 1, page > 1),
      this.#pageLink("Previous", shown.games.length > 0 ? page - 1 : last || 1, page > 1),
      h("span", { class: "muted" }, `Page ${digits(page)}`, last >= page && ` of ${digits(last)}`),
      this.#pageLink("Next", page + 1, shown.more),
      this.#pageLink("Last", last, last > 0 && last !== page),
    ]);
  }

  /**
   * @param {string} text
   * @param {number} page
   * @param {boolean} exists
   */
  #pageLink(text, page, exists) {
    if (!exists) return h("span", { class: "button off" }, text);
    const href = state.addressWith({ page: page > 1 ? String(page) : "" });
    const link = h("a", { class: "button", href }, text);
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      state.visit(href, link);
      this.#panel.element.focus({ preventScroll: true });
      place.reveal(this.element);
    });
    return link;
  }

  clear() {
    this.#panel.clear();
  }
}
