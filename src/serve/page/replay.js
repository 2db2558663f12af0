// The replay of one game, with its tags, comments, side lines, clocks and evaluations.

import { Board } from "./board.js";
import { Controls } from "./controls.js";
import { fill, h, set } from "./dom.js";
import { Download } from "./download.js";
import { EvalGraph } from "./eval-graph.js";
import { FILTERS } from "./explorer-filters.js";
import * as format from "./format.js";
import { notice } from "./messages.js";
import { MoveList } from "./move-list.js";
import { MoveNote } from "./move-note.js";
import { Panel } from "./panel.js";
import { playerBar, tag } from "./player-bar.js";
import * as state from "./state.js";
import * as tree from "./tree.js";

/** @import { Game, Move, Place, Position, View } from "./types.js" */

/** @param {Place} place */
function goTo([line, ply]) {
  state.adjust({ line: line ? String(line) : "", ply: String(ply), at: "" });
}

/**
 * Whether the search that led here matched a move.
 * @param {Place} place
 * @param {Move} move
 */
function isMarked([line, ply], { number }) {
  return state.list(line === 0 ? "marked" : "marked-side").includes(String(line ? number : ply));
}

/** @param {Game} game */
function tagCard(game) {
  const rows = game.tags.flatMap(([name, value]) => [
    h("dt", {}, name),
    h("dd", { dir: "auto" }, value),
  ]);
  return h("section", { class: "card" }, h("h2", {}, "Tags"), h("dl", { class: "tags" }, ...rows));
}

/**
 * What goes under the moves.
 * @param {Game} game
 * @param {HTMLElement | null} explore
 */
function footer(game, explore) {
  const download = new Download();
  download.offer({ game: game.link });
  const actions = h("div", { class: "actions" }, explore, download.link);
  const text = game.text && h("pre", { class: "game-text muted" }, game.text);
  return [...game.notices.map(notice), actions, download.status, text];
}

/** A game that has a valid start. */
class GameBoard {
  #board = new Board();
  #moveList = new MoveList("Moves", (place) => this.#show(place));
  #bars = [h("div", { class: "player-bar" }), h("div", { class: "player-bar" })];
  #explore = h("a", { class: "button" }, "Explore this position");
  controls = new Controls();
  #game;
  #start;
  #note;
  #graph;
  element;

  /**
   * @param {Game} game
   * @param {Position} start
   */
  constructor(game, start) {
    const main = game.lines[0]?.moves ?? [];
    this.#game = game;
    this.#start = start;
    this.#note = new MoveNote(game.lines, (place) => this.#show(place));
    if (main.some((move) => move.eval)) this.#graph = new EvalGraph(main, (ply) => goTo([0, ply]));
    this.#moveList.build(game.lines, 0, isMarked);
    const eco = tag(game, "ECO");
    const saysMore = main.some((move) => move.comment || move.eval || move.lines || move.details);
    this.#note.element.hidden = !saysMore;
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
        this.#note.element,
        h(
          "section",
          { class: "card moves" },
          h(
            "h2",
            { class: "opening" },
            eco.length > 1 && h("span", { class: "eco" }, eco),
            tag(game, "Opening") || "Moves",
          ),
          this.#moveList.element,
          this.#graph?.element,
          h("p", { class: "ending" }, format.result(game.result)),
          ...footer(game, this.#explore),
        ),
        tagCard(game),
      ),
    );
  }

  /**
   * Goes to a move that was clicked. On a phone, the board may have been scrolled away by then.
   * @param {Place} place
   */
  #show(place) {
    goTo(place);
    this.#board.element.scrollIntoView({ block: "nearest" });
  }

  /**
   * Where the game opens: at the explorer's position, or at the last move that a search matched.
   * @returns {Place}
   */
  #firstPlace() {
    const { lines } = this.#game;
    const at = state.get("at");
    const positions = [this.#start, ...(lines[0]?.moves ?? [])];
    const ply = Number(state.list("marked").at(-1) ?? -1);
    const found = ply >= 0 || !at ? ply : positions.findIndex(({ fen }) => fen.startsWith(at));
    if (found >= 0) return [0, found];
    for (const [line, { moves }] of lines.entries()) {
      const marked = moves.findIndex((move, at) => isMarked([line, at + 1], move));
      if (marked >= 0) return [line, marked + 1];
    }
    return [0, 0];
  }

  /** @returns {Place} */
  #place() {
    const { lines } = this.#game;
    const [firstLine, firstPly] = state.get("ply") ? [0, 0] : this.#firstPlace();
    const line = state.number("line", 0, lines.length - 1, firstLine);
    const plies = lines[line]?.moves.length ?? 0;
    return tree.settled(lines, [line, state.number("ply", 0, plies, Math.min(firstPly, plies))]);
  }

  update() {
    const { lines, variant, fen } = this.#game;
    const place = this.#place();
    const played = tree.path(lines, place);
    const last = played.at(-1);
    const isFlipped = state.get("flip") !== "";
    this.#board.show({
      position: last ?? this.#start,
      lastMove: last?.uci ?? "",
      legal: [],
      isFlipped,
      shapes: (last ?? lines[0])?.shapes,
    });
    const steps = tree.steps(lines, place, goTo);
    this.controls.show(steps);
    this.#note.show(place);
    const line = lines[place[0]];
    this.#moveList.show(line?.is_engine && line.owner ? line.owner : place);
    this.#graph?.show(played.filter((move, at) => move === lines[0]?.moves[at]).length);
    this.#bars.forEach((bar, row) => {
      fill(bar, playerBar(this.#game, (row === 1) !== isFlipped, played, Boolean(steps.End)));
    });
    const play = played.map(({ uci }) => uci).join(",");
    const explorer = { variant: variant ?? "", fen, play, ...state.pick([...FILTERS, "flip"]) };
    set(this.#explore, { href: state.address(explorer) });
  }
}

/** @implements {View} */
export class Replay {
  #panel = new Panel("Reading the game", () => (this.#shown = undefined));
  /** @type {GameBoard | undefined} */
  #shown;

  element = h("main", {}, this.#panel.element);

  update() {
    const look = JSON.stringify(state.pick(["marked", "marked-side"]));
    const id = encodeURIComponent(state.get("id"));
    if (id !== this.element.dataset.id) this.leave();
    this.element.dataset.id = id;
    this.#panel.load(`game/${id}`, {}, (game) => this.#render(game), look);
    this.#shown?.update();
  }

  /** @param {Game} game */
  #render(game) {
    document.title = `${tag(game, "White") || "?"} – ${tag(game, "Black") || "?"} · p16`;
    if (!game.start) return [h("div", { class: "cards" }, ...footer(game, null), tagCard(game))];
    this.#shown = new GameBoard(game, game.start);
    // The list of moves can scroll only once it is in the page.
    queueMicrotask(() => this.#shown?.update());
    return [this.#shown.element];
  }

  leave() {
    this.#panel.clear();
  }

  /** @param {string} key */
  press(key) {
    return this.#shown?.controls.press(key) ?? false;
  }
}
