// The moves that were played in a position, with a bar of their results.

import { button, h, sized } from "./dom.js";
import { digits, percent } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Explored, Tally } from "./types.js" */

/** A narrower part of a bar has no room for its figure. */
const LEAST_LABELLED = 0.14;
/** Further moves are shown on request, unless they are so few that the button would save no room. */
const FIRST_MOVES = 10;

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
  const rest = rows.length > FIRST_MOVES + 1 ? rows.slice(FIRST_MOVES) : [];
  for (const element of rest) element.hidden = true;
  const showRest = () => {
    for (const element of rest) element.hidden = false;
    rest[0]?.querySelector("button")?.focus();
    more.remove();
  };
  const more = h(
    "tr",
    {},
    h(
      "td",
      { colspan: 5 },
      button({ class: "plain link" }, showRest, `Show ${rest.length} more moves`),
    ),
  );
  const table = h(
    "table",
    { class: "move-table" },
    h("thead", {}, headings),
    h("tbody", {}, ...rows, rest.length > 0 && more),
    h("tfoot", {}, row("All", explored, explored.games)),
  );
  // A click leaves the focus in a field that is being typed in, so the table stays until the click ends.
  table.addEventListener("mousedown", (event) => {
    if (document.activeElement instanceof HTMLInputElement) event.preventDefault();
  });
  return table;
}
