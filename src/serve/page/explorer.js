// The explorer: a board, what was played in its position, and the games that reach it.

import { query } from "./api.js";
import { Board } from "./board.js";
import { Controls, stepsAlong } from "./controls.js";
import { fill, h } from "./dom.js";
import { ExplorerFilters, FILTERS } from "./explorer-filters.js";
import { count } from "./format.js";
import { GameList } from "./game-list.js";
import { gameRows } from "./game-rows.js";
import { empty, notice, withLabel } from "./messages.js";
import { MoveList } from "./move-list.js";
import { moveTable } from "./move-table.js";
import { Panel } from "./panel.js";
import { PasteField } from "./paste.js";
import { Starts } from "./starts.js";
import * as state from "./state.js";

/** @import { Params } from "./api.js" */
/** @import { BoardLine, Explored, Pasted, View } from "./types.js" */

const LINE = ["variant", "fen", "play"];

/** @implements {View} */
export class Explorer {
  #board = new Board((uci) => this.#play([uci]));
  #controls = new Controls();
  #moveList = new MoveList("Moves", ([, ply]) => this.#goTo(ply));
  #filters = new ExplorerFilters();
  #games = new GameList();
  #starts = new Starts();
  #rules = new Panel("Setting up the board", () => this.#clearGames());
  #moves = new Panel("Counting the games", () => (this.#top.hidden = true));
  #opening = h("h2", { class: "opening" });
  #top = h("section", { class: "card", hidden: true });
  #fen = h("input", {
    type: "text",
    readonly: true,
    class: "fen",
    "aria-label": "FEN of the position",
  });
  #paste = new PasteField(
    () => ({ variant: state.get("variant"), start: this.#line().fen, fen: this.#fen.value }),
    (pasted) => this.#take(pasted),
  );
  /** The last line that the server has checked: as the address has it, and its legal part. */
  #checked = { asked: "", fen: "", moves: [""] };
  /** The position whose legal moves the board has. */
  #shown = "";

  element = h(
    "main",
    { class: "beside-board" },
    h(
      "div",
      { class: "board-side" },
      this.#board.element,
      this.#controls.element,
      h("div", { class: "cards entry" }, this.#paste.element, this.#paste.failure, this.#fen),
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
      this.#starts.element,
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
  }

  /** The line of the address, as far as it is known to be legal, and how much of it is played. */
  #line() {
    const isChecked = this.#checked.asked === query(state.pick(LINE));
    const { fen, moves } = isChecked
      ? this.#checked
      : { fen: state.get("fen"), moves: state.list("play") };
    return { fen, moves, ply: state.number("ply", 0, moves.length, moves.length) };
  }

  /** The position on the board, as the server takes it. */
  #position() {
    const { fen, moves, ply } = this.#line();
    return { variant: state.get("variant"), fen, play: moves.slice(0, ply).join(",") };
  }

  /** @param {number} ply */
  #goTo(ply) {
    state.adjust({ ply: ply === this.#line().moves.length ? "" : String(ply), page: "" });
  }

  /**
   * Plays moves. The rest of the line stays if they are its own.
   * @param {string[]} next
   */
  #play(next) {
    const { fen, moves, ply } = this.#line();
    const follows = next.every((uci, at) => moves[ply + at] === uci);
    const line = follows ? moves : [...moves.slice(0, ply), ...next];
    const reached = ply + next.length < line.length ? String(ply + next.length) : "";
    const changes = { fen, play: line.join(","), ply: reached, page: "" };
    state.visit(state.addressWith({ ...this.#filters.typed(), ...changes }));
  }

  /** @param {Pasted} pasted */
  #take(pasted) {
    if (pasted.continues) return this.#play(pasted.moves);
    const { variant, fen, moves } = pasted;
    state.visit(state.addressWith({ variant, fen, play: moves.join(","), ply: "", page: "" }));
  }

  update() {
    const asked = state.pick(LINE);
    const { ply } = this.#line();
    this.#filters.update();
    this.#showSteps();
    this.#paste.failure.hidden = true;
    if (query(this.#position()) !== this.#shown) this.#board.freeze();
    const params = {
      ...asked,
      play: state.list("play").join(","),
      ply: state.get("ply") && String(ply),
    };
    this.#rules.load("line", params, (line) => this.#showLine(query(asked), line), location.search);
  }

  #showSteps() {
    const { moves, ply } = this.#line();
    this.#controls.show(stepsAlong(ply, moves.length, (to) => this.#goTo(to)));
  }

  /**
   * @param {string} asked
   * @param {BoardLine} line
   */
  #showLine(asked, { fen, start, plies_before, plies, legal, ending, opening, problem }) {
    this.#checked = { asked, fen, moves: plies.map(({ uci }) => uci) };
    const { ply } = this.#line();
    const last = plies[ply - 1];
    const isFlipped = state.get("flip") !== "";
    this.#board.show({ position: last ?? start, lastMove: last?.uci ?? "", legal, isFlipped });
    this.#shown = query(this.#position());
    this.#showSteps();
    this.#moveList.build([{ plies_before, moves: plies }]);
    this.#moveList.show([0, ply]);
    this.#fen.value = (last ?? start).fen;
    const unnamed = ply > 0 || fen ? "Position" : "Starting position";
    const name = opening ? [h("span", { class: "eco" }, opening.eco), opening.name] : [unnamed];
    fill(this.#opening, name);
    this.#starts.load(state.pick(FILTERS), start.fen);
    this.#loadGames();
    const cut = `The board shows the legal part of the line. ${withLabel(problem ?? "")}`;
    return [
      problem && h("p", { class: "failure", role: "alert" }, cut),
      ending && h("p", { class: "ending" }, ending),
    ];
  }

  #loadGames() {
    const games = { ...this.#position(), ...state.pick(FILTERS) };
    const none = `No game reaches this position${FILTERS.some(state.get) ? " under these filters, which also leave out games that lack their tags" : ""}.`;
    const at = this.#fen.value.split(" ", 2).join(" ");
    const replay = { at, ...state.pick([...FILTERS, "flip"]) };
    this.#games.load({ board: "1", ...games }, replay, none);
    const position = this.#shown;
    /** @param {Explored} explored */
    const render = (explored) => this.#showMoves(explored, position, replay, none);
    this.#moves.load("explore", games, render, query(replay));
  }

  /**
   * @param {Explored} explored
   * @param {string} position the one that was explored
   * @param {Params} replay
   * @param {string} none
   */
  #showMoves(explored, position, replay, none) {
    const { top, moves, games, notices } = explored;
    this.#games.setTotal(games);
    this.#top.hidden = top.length === 0;
    fill(this.#top, [h("h2", {}, "Top-rated games"), gameRows(top, replay)]);
    const ended = moves.reduce((left, move) => left - move.games, games);
    // The table is still shown for a moment after the board has moved on.
    /** @param {string} uci */
    const choose = (uci) => position === query(this.#position()) && this.#play([uci]);
    return [
      games > 0 ? moveTable(explored, choose) : empty(none),
      ended > 0 && h("p", { class: "muted" }, `${count(ended, "game")} ended here.`),
      ...notices.map(notice),
    ];
  }

  #clearGames() {
    this.#moves.clear();
    this.#games.clear();
    this.#starts.clear();
    this.#opening.textContent = "";
  }

  leave() {
    this.#rules.clear();
  }

  /** @param {string} key */
  press(key) {
    return this.#controls.press(key);
  }
}
