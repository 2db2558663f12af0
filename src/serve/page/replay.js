// The replay of one game, with its tags, comments, clocks and evaluations.

import { Board } from "./board.js";
import { Controls } from "./controls.js";
import { EvalGraph } from "./eval-graph.js";
import { fill, h, set } from "./dom.js";
import { FILTERS } from "./explorer-filters.js";
import { readFen } from "./fen.js";
import * as format from "./format.js";
import { MoveList } from "./move-list.js";
import { notice, Panel } from "./panel.js";
import * as state from "./state.js";

/** @import { Game, Position, View } from "./types.js" */

/** @param {number} ply */
function goTo(ply) {
  state.adjust({ ply: String(ply), at: "" });
}

/**
 * @param {Game} game
 * @param {string} name
 */
function tag(game, name) {
  return game.tags.find(([other]) => other === name)?.[1] ?? "";
}

/** @param {Game} game */
function tagCard(game) {
  const rows = game.tags.flatMap(([name, value]) => [
    h("dt", {}, name),
    h("dd", { dir: "auto" }, value),
  ]);
  return h("section", { class: "card" }, h("h2", {}, "Tags"), h("dl", { class: "tags" }, ...rows));
}

/** @param {Game} game */
function problemNotice(game) {
  return game.problem && notice(`This game cannot be replayed to its end: ${game.problem}`);
}

function downloadLink() {
  const href = `masters/pgn/${encodeURIComponent(state.get("id"))}`;
  return h("a", { class: "button", href, download: "game.pgn" }, "Download PGN");
}

/** A game that has a valid start. */
class GameBoard {
  #board = new Board();
  #moveList = new MoveList(goTo);
  #bars = [h("div", { class: "player-bar" }), h("div", { class: "player-bar" })];
  #evaluation = h("span", { class: "evaluation" });
  #explore = h("a", { class: "button" }, "Explore this position");
  controls = new Controls(goTo);
  #game;
  #start;
  #graph;
  element;

  /**
   * @param {Game} game
   * @param {Position} start
   */
  constructor(game, start) {
    this.#game = game;
    this.#start = start;
    this.#graph = game.plies.some((ply) => ply.eval) ? new EvalGraph(game.plies, goTo) : undefined;
    const eco = tag(game, "ECO");
    this.element = h(
      "div",
      { class: "beside-board replay" },
      h(
        "div",
        { class: "board-side" },
        this.#bars[0],
        this.#board.element,
        this.#bars[1],
        this.controls.element,
      ),
      h(
        "div",
        { class: "cards" },
        h(
          "section",
          { class: "card" },
          h(
            "h2",
            { class: "opening" },
            eco.length > 1 && h("span", { class: "eco" }, eco),
            tag(game, "Opening") || "Moves",
          ),
          game.comment && h("p", { class: "comment" }, game.comment),
          this.#moveList.element,
          h("p", { class: "ending" }, format.result(game.result)),
          problemNotice(game),
          h("div", { class: "actions" }, this.#explore, downloadLink()),
        ),
        this.#graph &&
          h(
            "section",
            { class: "card" },
            h("h2", {}, "Evaluation ", this.#evaluation),
            this.#graph.element,
          ),
        tagCard(game),
      ),
    );
  }

  update() {
    const { plies, variant, fen } = this.#game;
    // A link from the explorer names the position to open at.
    const at = state.get("at")
      ? [this.#start, ...plies].findIndex((it) => it.fen.startsWith(state.get("at")))
      : 0;
    const ply = state.number("ply", 0, plies.length, Math.max(at, 0));
    const last = plies[ply - 1];
    const isFlipped = state.get("flip") !== "";
    this.#board.show({
      position: last ?? this.#start,
      lastMove: last?.uci ?? "",
      legal: [],
      isFlipped,
    });
    this.controls.show(ply, plies.length);
    this.#moveList.show(this.#start, plies, ply);
    this.#graph?.show(ply);
    this.#evaluation.textContent = last?.eval ? format.evaluation(last.eval) : "";
    this.#bars.forEach((bar, row) => this.#showPlayer(bar, (row === 1) !== isFlipped, ply));
    const play = plies
      .slice(0, ply)
      .map(({ uci }) => uci)
      .join(",");
    set(this.#explore, {
      href: state.address({
        variant: variant ?? "",
        fen,
        play,
        ...state.pick([...FILTERS, "flip"]),
      }),
    });
  }

  /**
   * @param {HTMLElement} bar
   * @param {boolean} isWhite
   * @param {number} ply
   */
  #showPlayer(bar, isWhite, ply) {
    const side = isWhite ? "White" : "Black";
    const first = readFen(this.#start.fen).whiteToMove === isWhite ? 0 : 1;
    const own = this.#game.plies.filter((_, at) => at % 2 === first && at < ply);
    const millis = own.at(-1)?.millis;
    const title = tag(this.#game, `${side}Title`);
    const isToMove = ply % 2 === first && ply < this.#game.plies.length;
    fill(bar, [
      h(
        "span",
        { class: `player ${side.toLowerCase()}` },
        title && h("b", { class: "title" }, `${title} `),
        h("bdi", {}, tag(this.#game, side) || "?"),
        h("span", { class: "muted" }, ` ${tag(this.#game, `${side}Elo`)}`),
      ),
      typeof millis === "number" &&
        h("span", { class: isToMove ? "clock running" : "clock" }, format.clock(millis)),
    ]);
  }
}

/** @implements {View} */
export class Replay {
  #panel = new Panel("Reading the game");
  /** @type {GameBoard | undefined} */
  #shown;
  #id = "";

  element = h("main", {}, this.#panel.element);

  update() {
    if (state.get("id") !== this.#id) this.leave();
    this.#id = state.get("id");
    this.#shown?.update();
    void this.#panel.load(`game/${encodeURIComponent(this.#id)}`, {}, (game) => {
      document.title = `${tag(game, "White") || "?"} – ${tag(game, "Black") || "?"} · p16`;
      if (!game.start)
        return [h("div", { class: "cards" }, problemNotice(game), tagCard(game), downloadLink())];
      this.#shown = new GameBoard(game, game.start);
      // The list of moves can scroll only once it is in the page.
      queueMicrotask(() => this.#shown?.update());
      return [this.#shown.element];
    });
  }

  leave() {
    this.#panel.clear();
    this.#shown = undefined;
  }

  /** @param {string} key */
  press(key) {
    return this.#shown?.controls.press(key) ?? false;
  }
}
