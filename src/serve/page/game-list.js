// Lists of games: a few, or all of a position or a search in pages, with their download.

import { query } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { empty, Panel } from "./panel.js";
import * as state from "./state.js";

/** @import { Params } from "./api.js" */
/** @import { Summary } from "./types.js" */

/**
 * @param {Summary} game
 * @param {0 | 1} side
 */
function player(game, side) {
  const rating = game.ratings[side];
  return h(
    "span",
    { class: side ? "player black" : "player white" },
    h("bdi", {}, game.names[side] || "?"),
    rating !== null && h("span", { class: "muted" }, ` ${rating}`),
  );
}

/**
 * @param {Summary[]} games
 * @param {Params} replay the state in which a game's replay opens
 */
export function gameRows(games, replay) {
  const rows = games.map((game) => {
    const speed = game.speed && format.SPEEDS[game.speed];
    const facts = [speed, format.count(Math.ceil(game.plies / 2), "move")].filter(Boolean);
    const link = h(
      "a",
      {
        href: state.address({ view: "game", id: game.id, ...replay, ply: String(game.ply ?? "") }),
      },
      h("span", { class: "lines players" }, player(game, 0), player(game, 1)),
      h("span", { class: "score" }, format.result(game.result)),
      h("bdi", { class: "event muted" }, game.event),
      h(
        "span",
        { class: "lines facts muted" },
        h("span", {}, game.date !== null && format.date(game.date)),
        h("span", {}, facts.join(" · ")),
      ),
    );
    return h("li", {}, link);
  });
  return h("ol", { class: "games" }, ...rows);
}

/**
 * @param {string} text
 * @param {number} page
 * @param {boolean} exists
 */
function pageLink(text, page, exists) {
  const href = state.addressWith({ page: page > 1 ? String(page) : "" });
  return exists
    ? h("a", { class: "button", href }, text)
    : h("span", { class: "button off" }, text);
}

export class GameList {
  #panel = new Panel("Looking for games");
  element = this.#panel.element;

  /**
   * Shows the page that the state names.
   * @param {Params} params which games
   * @param {Params} replay the state in which a game's replay opens
   * @param {string} none what to say if there are no games
   */
  load(params, replay, none) {
    const page = state.number("page", 1, 1e9, 1);
    void this.#panel.load("games", { ...params, page: String(page) }, ({ games, more }) => {
      if (games.length === 0 && page === 1) return [empty(none)];
      const pager = h(
        "nav",
        { class: "pager", "aria-label": "Pages" },
        pageLink("Previous", games.length > 0 ? page - 1 : 1, page > 1),
        h("span", { class: "muted" }, `Page ${format.digits(page)}`),
        pageLink("Next", page + 1, more),
        h(
          "a",
          { class: "button download", href: `api/games.pgn?${query(params)}`, download: true },
          "Download PGN",
        ),
      );
      return [
        games.length > 0 ? gameRows(games, replay) : empty("The games end before this page."),
        pager,
      ];
    });
  }

  clear() {
    this.#panel.clear();
  }
}
