// A player's name and clock, above or below the board of a replay.

import { h } from "./dom.js";
import { readFen } from "./fen.js";
import { clock } from "./format.js";

/** @import { Game, Move } from "./types.js" */

/**
 * @param {Game} game
 * @param {string} name
 */
export function tag(game, name) {
  return game.tags.find(([other]) => other === name)?.[1] ?? "";
}

/**
 * Where a move has no clock, the last one that is known stays, and is dimmed.
 * @param {(number | null | undefined)[]} times at the start, and after each of the player's moves
 * @param {boolean} isToMove
 */
function clockFace(times, isToMove) {
  const millis = times.findLast((time) => typeof time === "number");
  const isOld = typeof times.at(-1) !== "number";
  const classes = ["clock", isToMove && "running", isOld && "old"].filter(Boolean).join(" ");
  const title = isOld && "The game gives no clock for this move";
  return h("span", { class: classes, title }, millis === undefined ? "–:––" : clock(millis));
}

/**
 * @param {Game} game
 * @param {boolean} isWhite
 * @param {Move[]} played the moves that lead to the position on the board
 * @param {boolean} goesOn whether a move follows
 */
export function playerBar(game, isWhite, played, goesOn) {
  const side = isWhite ? "White" : "Black";
  const first = readFen(game.start?.fen ?? "").whiteToMove === isWhite ? 0 : 1;
  const own = played.filter((_, at) => at % 2 === first).map((move) => move.millis);
  const title = tag(game, `${side}Title`);
  return [
    h(
      "span",
      { class: `player ${side.toLowerCase()}` },
      title && h("b", { class: "title" }, `${title} `),
      h("bdi", {}, tag(game, side) || "?"),
      h("span", { class: "muted" }, ` ${tag(game, `${side}Elo`)}`),
    ),
    game.clocks && clockFace([game.clocks[first], ...own], goesOn && played.length % 2 === first),
  ];
}
