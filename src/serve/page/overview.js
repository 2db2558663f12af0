// The archives as a whole: their games by rating, speed and date, and where the bytes go.

import { h, sized } from "./dom.js";
import { count, digits, percent, size, SPEEDS } from "./format.js";
import { empty } from "./messages.js";
import { resultBar } from "./move-table.js";
import { Panel } from "./panel.js";

/** @import { Child } from "./dom.js" */
/** @import { Archives, Stats, StatsRow, View } from "./types.js" */

/** Smaller columns of the archives are summed up as the rest. */
const NAMED_COLUMNS = 7;
const MOST_COLUMNS = 250;

/**
 * @param {string} title
 * @param {Child[]} children
 */
function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

/** @param {[string, number, string][]} rows a name, a value, and the value in words */
function bars(rows) {
  const most = Math.max(...rows.map(([, value]) => value));
  const cells = rows.flatMap(([name, value, text]) => [
    h("span", {}, name),
    h("span", {}, sized(h("span", { class: "bar" }), value / most)),
    h("span", { class: "figure muted" }, text),
  ]);
  return h("div", { class: "bars" }, ...cells);
}

/**
 * The day, month or year after one.
 * @param {string} key
 */
function nextDate(key) {
  const date = new Date(key);
  if (key.length === "2024".length) date.setUTCFullYear(date.getUTCFullYear() + 1);
  else if (key.length === "2024-03".length) date.setUTCMonth(date.getUTCMonth() + 1);
  else date.setUTCDate(date.getUTCDate() + 1);
  return date.toJSON()?.slice(0, key.length) ?? "";
}

/**
 * The same rows, and between them those that have no games, unless that takes too many.
 * @param {{ key: string, games: number }[]} rows in order
 * @param {(key: string) => string} next
 */
function withGaps(rows, next) {
  const all = [];
  let key = rows[0]?.key ?? "";
  for (const row of rows) {
    for (; key !== row.key; key = next(key)) {
      if (all.push({ key, games: 0 }) > MOST_COLUMNS) return rows;
    }
    all.push(row);
    key = next(key);
  }
  return all;
}

/**
 * A column for each value, in order, with a note of the games that have none.
 * @param {StatsRow[]} rows
 * @param {string} noun what the values are
 * @param {(key: string) => string} next the value after one
 */
function histogram(rows, noun, next) {
  const known = rows.flatMap(({ key, games }) => (key === null ? [] : [{ key, games }]));
  known.sort((a, b) => a.key.localeCompare(b.key, "en", { numeric: true }));
  if (known.length === 0) return [empty(`No game has a ${noun}.`)];
  const peak = known.reduce((most, row) => (row.games > most.games ? row : most));
  const columns = withGaps(known, next).map(({ key, games }) => {
    const label = `${key}: ${count(games, "game")}`;
    return h(
      "li",
      { title: label, "aria-label": label },
      games > 0 && sized(h("span", { class: "bar" }), games / peak.games),
    );
  });
  const ends = [...new Set([known[0], known.at(-1)])].map((row) => h("span", {}, row?.key));
  const unknown = rows.find(({ key }) => key === null)?.games;
  return [
    h("ol", { class: "histogram" }, ...columns),
    h("div", { class: "axis muted" }, ...ends),
    h(
      "p",
      { class: "muted" },
      `The peak is at ${peak.key}, with ${count(peak.games, "game")}.`,
      unknown ? ` No ${noun}: ${digits(unknown)}.` : "",
    ),
  ];
}

/** @param {Stats} stats */
function statsCards(stats) {
  if (stats.games === 0) return [];
  /** @type {[string, number, string][]} */
  const speeds = [...Object.keys(SPEEDS), null].flatMap((speed) => {
    const games = stats.speeds.find(({ key }) => key === speed)?.games;
    return games ? [[SPEEDS[speed ?? ""] ?? "Unknown", games, digits(games)]] : [];
  });
  const results = `White won ${percent(stats.white, stats.games)} and Black ${percent(stats.black, stats.games)}.`;
  const cards = [
    card(
      "Games by mean rating",
      ...histogram(stats.ratings, "rating", (key) => String(Number(key) + 100)),
    ),
    card(`Games by ${stats.unit}`, ...histogram(stats.dates, "date", nextDate)),
    card("Games by speed", bars(speeds)),
    card("Results", resultBar(stats), h("p", { class: "muted" }, results)),
  ];
  return [h("div", { class: "tiles" }, ...cards)];
}

/** @param {Archives["archives"]} archives */
function archiveTable(archives) {
  /**
   * @param {"th" | "td"} tag
   * @param {string[]} texts
   */
  const row = (tag, texts) =>
    h("tr", {}, ...texts.map((text, at) => h(tag, { class: at > 0 && "figure" }, text)));
  const rows = archives.map(({ name, games, level, source_bytes, archive_bytes, index_bytes }) =>
    row("td", [
      name,
      digits(games),
      level ?? "mixed",
      size(source_bytes),
      size(archive_bytes),
      index_bytes ? size(index_bytes) : "none",
    ]),
  );
  const headings = row("th", ["Archive", "Games", "Level", "PGN", "Size", "Index"]);
  return h(
    "div",
    { class: "scrolls", tabindex: 0 },
    h("table", {}, h("thead", {}, headings), h("tbody", {}, ...rows)),
  );
}

/** @param {Archives} answer */
function sizeCards({ archives, columns }) {
  /** @param {"games" | "source_bytes" | "archive_bytes" | "index_bytes"} name */
  const sum = (name) => archives.reduce((total, archive) => total + (archive[name] ?? 0), 0);
  const games = sum("games");
  if (games === 0) return [card("No games", empty("There are no games to show yet."))];
  const stored = sum("archive_bytes");
  /**
   * @param {[string, number]} part
   * @returns {[string, number, string]}
   */
  const inAll = ([name, bytes]) => [name, bytes, size(bytes)];
  const named = columns.slice(0, NAMED_COLUMNS).filter(([, bytes]) => bytes > 0);
  named.push(["the rest", named.reduce((rest, [, bytes]) => rest - bytes, stored)]);
  const totals = [
    inAll(["PGN", sum("source_bytes")]),
    inAll(["Archives", stored]),
    inAll(["Indexes", sum("index_bytes")]),
  ];
  const ratio = (sum("source_bytes") / stored).toFixed(1);
  const cards = [
    card(
      "Size against PGN",
      bars(totals.filter(([, bytes]) => bytes > 0)),
      h(
        "p",
        { class: "muted" },
        `The PGN is ${ratio} times as large. A game takes ${(stored / games).toFixed(1)} bytes, against ${digits(Math.round(sum("source_bytes") / games))}.`,
      ),
    ),
    card(
      "Where a game's bytes go",
      bars(named.map(([name, bytes]) => [name, bytes, (bytes / games).toFixed(1)])),
    ),
  ];
  return [
    card(`${count(games, "game")} in ${count(archives.length, "archive")}`, archiveTable(archives)),
    h("div", { class: "tiles" }, ...cards),
  ];
}

/** @implements {View} */
export class Overview {
  #sizes = new Panel("Opening the archives");
  #stats = new Panel("Counting all games by rating, speed and date");

  element = h("main", { class: "cards overview" }, this.#sizes.element, this.#stats.element);

  update() {
    this.#sizes.load("archives", {}, sizeCards);
    this.#stats.load("stats", {}, statsCards);
  }

  leave() {
    this.#sizes.stop();
    this.#stats.stop();
  }
}
