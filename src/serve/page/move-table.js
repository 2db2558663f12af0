// The moves that were played in a position, with a bar of their results.

import { button, h, sized } from "./dom.js";
import { digits, percent } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Explored, Tally } from "./types.js" */

/** A narrower part of a bar has no room for its figure. */
const LEAST_LABELLED = 0.14;

/** @param {Tally} tally */
export function resultBar({ white, draws, black }) {
  const all = white + draws + black;
  const parts = Object.entries({ white, draws, black }).map(([name, games]) => {
    const label = games / all >= LEAST_LABELLED && percent(games, all);
    return sized(h("span", { class: name }, label), games / all);
  });
  const label = `White ${percent(white, all)}, draws ${percent(draws, all)}, Black ${percent(black, all)}`;
  return h("div", { class: "results", role: "img", "aria-label": label, title: label }, ...parts);
}

/**
 * @param {Child} name
 * @param {Tally} tally
 * @param {number} allGames
 */
function row(name, tally, allGames) {
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, name),
    h("td", { class: "figure" }, digits(tally.games)),
    h("td", { class: "figure muted share" }, percent(tally.games, allGames)),
    h("td", { class: "figure muted" }, tally.average_elo?.toString() ?? "–"),
    h("td", { class: "wide" }, resultBar(tally)),
  );
}

/**
 * @param {Explored} explored
 * @param {(uci: string) => void} play
 */
export function moveTable(explored, play) {
  const rows = explored.moves.map((move) => {
    const element = row(
      button({ class: "plain" }, () => {}, move.san),
      move,
      explored.games,
    );
    element.addEventListener("click", () => play(move.uci));
    return element;
  });
  const headings = h(
    "tr",
    {},
    h("th", {}, "Move"),
    h("th", { class: "figure" }, "Games"),
    h("th", { class: "figure share" }, "Share"),
    h("th", { class: "figure" }, "Rating"),
    h("th", {}, "Results"),
  );
  const table = h(
    "table",
    { class: "move-table" },
    h("thead", {}, headings),
    h("tbody", {}, ...rows),
    h("tfoot", {}, row("All", explored, explored.games)),
  );
  return h("div", { class: "scrolls" }, table);
}
