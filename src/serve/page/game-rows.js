// Games as rows, each a link to its replay.

import { h } from "./dom.js";
import * as format from "./format.js";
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
    const href = state.address({
      view: "game",
      id: game.link,
      ...replay,
      flip: replay.flip || (game.is_for_black ? "1" : ""),
      marked: game.matched.main.join(","),
      "marked-side": game.matched.side.join(","),
    });
    const link = h(
      "a",
      { href },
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
