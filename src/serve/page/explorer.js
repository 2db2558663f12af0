// The explorer: a board, what was played in its position, and the games that reach it.

import { ask } from "./api.js";
import { Board } from "./board.js";
import { Controls } from "./controls.js";
import { fill, h } from "./dom.js";
import { ExplorerFilters, FILTERS } from "./explorer-filters.js";
import { count } from "./format.js";
import { GameList, gameRows } from "./game-list.js";
import { MoveList } from "./move-list.js";
import { moveTable } from "./move-table.js";
import { causeOf, empty, notice, Panel } from "./panel.js";
import * as state from "./state.js";

/** @import { Params } from "./api.js" */
/** @import { View } from "./types.js" */

/** The moves of the state, and how many of them are played. */
function currentLine() {
  const moves = state.list("play");
  return { moves, ply: state.number("ply", 0, moves.length, moves.length) };
}

/** @param {number} ply */
function goTo(ply) {
  state.adjust({ ply: ply === currentLine().moves.length ? "" : String(ply), page: "" });
}

/**
 * Plays moves. The rest of the line stays if they are its own.
 * @param {string[]} next
 */
function play(...next) {
  const { moves, ply } = currentLine();
  const follows = next.every((uci, at) => moves[ply + at] === uci);
  const line = follows ? moves : [...moves.slice(0, ply), ...next];
  const reached = ply + next.length;
  state.visit(
    state.addressWith({
      play: line.join(","),
      ply: reached < line.length ? String(reached) : "",
      page: "",
    }),
  );
}

/** @implements {View} */
export class Explorer {
  #board = new Board(play);
  #controls = new Controls(goTo);
  #moveList = new MoveList(goTo);
  #filters = new ExplorerFilters();
  #games = new GameList();
  #rules = new Panel("Setting up the board");
  #moves = new Panel("Counting the games");
  #opening = h("h2", { class: "opening" });
  #top = h("section", { class: "card", hidden: true });
  #fen = h("input", {
    type: "text",
    readonly: true,
    class: "fen",
    "aria-label": "FEN of the position",
  });
  #pasted = h("input", {
    type: "text",
    placeholder: "A move, a FEN or a game",
    "aria-label": "Move, FEN or game",
    autocapitalize: "off",
    spellcheck: "false",
  });
  #pasteFailure = h("p", { class: "failure", role: "alert", hidden: true });
  #pasteForm = h("form", { class: "paste" }, this.#pasted, h("button", {}, "Go"));

  element = h(
    "main",
    { class: "beside-board" },
    h(
      "div",
      { class: "board-side" },
      this.#board.element,
      this.#controls.element,
      h("div", { class: "cards entry" }, this.#pasteForm, this.#pasteFailure, this.#fen),
    ),
    h(
      "div",
      { class: "cards" },
      h(
        "section",
        { class: "card" },
        this.#opening,
        this.#moveList.element,
        this.#rules.element,
        this.#moves.element,
      ),
      this.#filters.element,
      this.#top,
      h(
        "section",
        { class: "card" },
        h("h2", {}, "Games that reach this position"),
        this.#games.element,
      ),
    ),
  );

  constructor() {
    this.#fen.addEventListener("focus", () => this.#fen.select());
    this.#pasteForm.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#paste(this.#pasted.value);
    });
    // The field would drop the line ends, which close the comments that start with a semicolon.
    this.#pasted.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text").trim() ?? "";
      if (!text.includes("\n")) return;
      event.preventDefault();
      void this.#paste(text);
    });
  }

  update() {
    const { moves, ply } = currentLine();
    const start = state.pick(["variant", "fen"]);
    this.#filters.update();
    this.#controls.show(ply, moves.length);
    this.#pasteFailure.hidden = true;
    this.#board.freeze();
    this.#rules.stop();
    const params = { ...start, play: moves.join(","), ply: String(ply) };
    void this.#rules.load(
      "line",
      params,
      (line) => {
        const position = line.plies[ply - 1] ?? line.start;
        const lastMove = line.plies[ply - 1]?.uci ?? "";
        this.#board.show({
          position,
          lastMove,
          legal: line.legal,
          isFlipped: state.get("flip") !== "",
        });
        this.#moveList.show(line.start, line.plies, ply);
        this.#fen.value = position.fen;
        this.#loadGames({ ...start, play: moves.slice(0, ply).join(",") }, position.fen);
        return [line.ending && h("p", { class: "ending" }, line.ending)];
      },
      () => this.#clearGames(),
    );
  }

  /**
   * @param {Params} line
   * @param {string} fen the position at its end
   */
  #loadGames(line, fen) {
    const games = { ...line, ...state.pick(FILTERS) };
    const none = `No game reaches this position${FILTERS.some(state.get) ? " under these filters, which also leave out games that lack their tags" : ""}.`;
    const replay = {
      at: fen.split(" ", 2).join(" "),
      ...state.pick(FILTERS),
      flip: state.get("flip"),
    };
    this.#games.load({ board: "1", ...games }, replay, none);
    void this.#moves.load("explore", games, (explored) => {
      const { opening, top, moves } = explored;
      const unnamed = line.play || line.fen ? "Position" : "Starting position";
      fill(
        this.#opening,
        opening ? [h("span", { class: "eco" }, opening.eco), opening.name] : [unnamed],
      );
      this.#top.hidden = top.length === 0;
      fill(this.#top, [h("h2", {}, "Top-rated games"), gameRows(top, replay)]);
      const ended = moves.reduce((left, move) => left - move.games, explored.games);
      // The table is still shown for a moment after the board has moved on.
      /** @param {string} uci */
      const choose = (uci) => this.#moves.isCurrent && this.#rules.isCurrent && play(uci);
      return [
        explored.games > 0 ? moveTable(explored, choose) : empty(none),
        ended > 0 && h("p", { class: "muted" }, `${count(ended, "game")} ended here.`),
        ...explored.notices.map(notice),
      ];
    });
  }

  /** @param {string} text */
  async #paste(text) {
    const params = {
      variant: state.get("variant"),
      fen: this.#fen.value,
      text,
    };
    try {
      const pasted = await ask("paste", params);
      this.#pasted.value = "";
      if (pasted.continues) return play(...pasted.moves);
      const { variant, fen, moves } = pasted;
      state.visit(state.addressWith({ variant, fen, play: moves.join(","), ply: "", page: "" }));
    } catch (error) {
      this.#pasteFailure.textContent = causeOf(error);
      this.#pasteFailure.hidden = false;
    }
  }

  #clearGames() {
    this.#moves.clear();
    this.#games.clear();
    this.#top.hidden = true;
    this.#opening.textContent = "";
  }

  leave() {
    this.#rules.stop();
    this.#clearGames();
  }

  /** @param {string} key */
  press(key) {
    return this.#controls.press(key);
  }
}
