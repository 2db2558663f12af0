// The board. It offers the legal moves that it is given, by click, drag or keyboard.
// A move starts at an origin: a square, or for a drop a piece in hand, such as `N@`.

import { button, fill, h, set, svg } from "./dom.js";
import { FILES, readFen } from "./fen.js";
import { colorOf, nameOf, picture } from "./pieces.js";
import { shape } from "./shapes.js";

/** @import { LegalMove, Position } from "./types.js" */

/**
 * @typedef {object} Scene
 * @property {Position} position
 * @property {string} lastMove in UCI, or empty
 * @property {LegalMove[]} legal
 * @property {boolean} isFlipped
 * @property {string[]} [shapes]
 */

/** A pointer that moves fewer pixels has clicked. */
const DRAG_DISTANCE = 4;
/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {EventTarget | null} target */
function placeOf(target) {
  return target instanceof Element ? target.closest("[data-place]") : null;
}

/** @param {EventTarget | null} target */
function nameOfPlace(target) {
  return placeOf(target)?.getAttribute("data-place") ?? "";
}

export class Board {
  #squares = Array.from({ length: 64 }, () => h("button", { type: "button", tabindex: -1 }));
  #grid = h("div", { class: "squares", role: "group", "aria-label": "Board" }, ...this.#squares);
  #pockets = [h("div", { class: "pocket" }), h("div", { class: "pocket" })];
  #chooser = h("div", { class: "promotion", role: "dialog", "aria-label": "Promote to" });
  #shapes = svg("svg", { class: "shapes", viewBox: "0 0 8 8", "aria-hidden": "true" });
  #fen = "";
  /** @type {LegalMove[]} */
  #legal = [];
  #whiteToMove = true;
  #origin = "";
  #isChooserPressed = false;
  #onMove;

  element = h(
    "div",
    { class: "board" },
    this.#pockets[0],
    h("div", { class: "frame" }, this.#grid, this.#shapes, this.#chooser),
    this.#pockets[1],
  );

  /** @param {(uci: string) => void} [onMove] left out for a board that is only looked at */
  constructor(onMove) {
    this.#onMove = onMove;
    this.#chooser.hidden = true;
    if (!onMove) return;
    set(this.#squares[52] ?? this.#grid, { tabindex: 0 });
    this.element.classList.add("playable");
    this.element.addEventListener("pointerdown", (event) => this.#grab(event));
    this.element.addEventListener("keydown", (event) => this.#press(event));
    // A pointer's clicks are handled when it goes down. This is for keys and screen readers.
    this.element.addEventListener("click", (event) => {
      if (event.detail === 0 && placeOf(event.target)) this.#touch(nameOfPlace(event.target));
    });
    this.#chooser.addEventListener("pointerdown", () => (this.#isChooserPressed = true));
    // The chooser opens under a finger that is still down. Lifting that finger is no choice.
    /** @param {MouseEvent} event */
    const guard = (event) =>
      event.detail === 0 || this.#isChooserPressed || event.stopPropagation();
    this.#chooser.addEventListener("click", guard, { capture: true });
    this.#chooser.addEventListener("click", () => this.#cancel());
  }

  /** @param {Scene} scene */
  show({ position, lastMove, legal, isFlipped, shapes = [] }) {
    const { pieces, pocket, whiteToMove } = readFen(position.fen);
    this.#legal = legal;
    this.#whiteToMove = whiteToMove;
    this.#squares.forEach((square, at) => {
      const seen = isFlipped ? 63 - at : at;
      const file = seen % 8;
      const rank = 8 - Math.floor(seen / 8);
      const name = `${FILES[file]}${rank}`;
      const piece = pieces.get(name);
      set(square, {
        class: (file + rank) % 2 ? "square dark" : "square light",
        "data-place": name,
        "data-file": at >= 56 && FILES[file],
        "data-rank": at % 8 === 0 && rank,
        "aria-label": piece ? `${name}, ${nameOf(piece)}` : name,
      });
      square.classList.toggle("last", lastMove.includes(name));
      square.classList.toggle("checked", position.check && piece === (whiteToMove ? "K" : "k"));
      // A picture that stays is not drawn anew, so that it does not flicker.
      if (square.dataset.piece !== piece) fill(square, [piece && picture(piece)]);
      set(square, { "data-piece": piece });
    });
    const sides = isFlipped ? ["white", "black"] : ["black", "white"];
    this.#pockets.forEach((element, at) => {
      element.hidden = pocket === null;
      const held = [...(pocket ?? "")].filter((piece) => colorOf(piece) === sides[at]);
      fill(
        element,
        [...new Set(held)].map((piece) => this.#pocketed(piece, held)),
      );
    });
    fill(
      this.#shapes,
      shapes.map((text) => shape(text, isFlipped)),
    );
    // A move that is half made goes on if the position is the same.
    if (position.fen === this.#fen) this.#select(this.#origin);
    else this.#cancel();
    this.#fen = position.fen;
  }

  /** Takes no move until the next position is shown. */
  freeze() {
    this.#legal = [];
  }

  /**
   * @param {string} piece
   * @param {string[]} held
   */
  #pocketed(piece, held) {
    const count = held.filter((other) => other === piece).length;
    const mayDrop = (colorOf(piece) === "white") === this.#whiteToMove && Boolean(this.#onMove);
    const attributes = {
      type: "button",
      "data-place": mayDrop && `${piece.toUpperCase()}@`,
      "data-count": count,
      "aria-label": `${nameOf(piece)}, ${count} in hand`,
      disabled: !mayDrop,
    };
    return h("button", attributes, picture(piece));
  }

  /** @param {string} start the first letters of a move */
  #movesLike(start) {
    return this.#legal.filter((move) => move.uci.startsWith(start) || move.alias.startsWith(start));
  }

  /** @param {string} origin empty for none */
  #select(origin) {
    this.#origin = origin;
    for (const place of this.element.querySelectorAll("[data-place]")) {
      const name = nameOfPlace(place);
      const isTarget = origin !== "" && this.#movesLike(origin + name).length > 0;
      place.classList.toggle("selected", name === origin);
      place.classList.toggle("target", isTarget);
      place.classList.toggle("movable", this.#movesLike(name).length > 0);
    }
  }

  #cancel() {
    if (this.#chooser.contains(document.activeElement)) {
      this.#squares.find((square) => square.tabIndex === 0)?.focus();
    }
    this.#chooser.hidden = true;
    this.#select("");
  }

  /**
   * Moves to a place, or else selects it. Says whether it moved.
   * @param {string} name
   */
  #touch(name) {
    const moves = this.#origin && name ? this.#movesLike(this.#origin + name) : [];
    const isOrigin = name !== "" && name !== this.#origin && this.#movesLike(name).length > 0;
    this.#select(moves.length === 0 && isOrigin ? name : "");
    if (moves.length > 1) this.#offerPromotions(moves);
    else if (moves[0]) this.#onMove?.(moves[0].uci);
    return moves.length > 0;
  }

  /** @param {LegalMove[]} moves */
  #offerPromotions(moves) {
    const choices = [..."qnrbk"].flatMap((role) => {
      const move = moves.find(({ uci }) => uci.endsWith(role));
      const piece = this.#whiteToMove ? role.toUpperCase() : role;
      const choose = () => move && this.#onMove?.(move.uci);
      return move ? [button({ "aria-label": nameOf(piece) }, choose, picture(piece))] : [];
    });
    fill(this.#chooser, choices);
    this.#chooser.hidden = this.#isChooserPressed = false;
    choices[0]?.focus();
  }

  /** @param {PointerEvent} down */
  #grab(down) {
    const place = placeOf(down.target);
    if (!place || down.button !== 0) return;
    // The board takes no focus from a pointer, so the arrow keys still go through the moves.
    down.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const name = nameOfPlace(place);
    const wasSelected = name === this.#origin;
    if (!wasSelected && this.#touch(name)) return;
    const piece = place.querySelector("svg");
    if (name === this.#origin && piece) this.#drag(down, piece, wasSelected);
  }

  /**
   * @param {PointerEvent} down
   * @param {SVGElement} piece
   * @param {boolean} wasSelected
   */
  #drag(down, piece, wasSelected) {
    const origin = this.#origin;
    const box = piece.getBoundingClientRect();
    const listening = new AbortController();
    const options = { signal: listening.signal };
    /** @param {PointerEvent} event */
    const follow = ({ clientX, clientY }) => {
      if (Math.hypot(clientX - down.clientX, clientY - down.clientY) < DRAG_DISTANCE) return;
      piece.classList.add("dragged");
      const x = clientX - box.left - box.width / 2;
      piece.style.translate = `${x}px ${clientY - box.top - box.height / 2}px`;
    };
    /** @param {PointerEvent} event */
    const release = ({ type, clientX, clientY }) => {
      listening.abort();
      piece.classList.remove("dragged");
      piece.style.translate = "";
      const name = nameOfPlace(document.elementFromPoint(clientX, clientY));
      if (type === "pointercancel" || (name === origin && wasSelected)) this.#select("");
      else if (name !== origin && !this.#touch(name)) this.#select("");
    };
    addEventListener("pointermove", follow, options);
    addEventListener("pointerup", release, options);
    addEventListener("pointercancel", release, options);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape") this.#cancel();
    const at = this.#squares.findIndex((square) => square === event.target);
    const step = STEPS[event.key];
    if (at < 0 || !step || event.altKey) return;
    event.preventDefault();
    const column = (at % 8) + step[0];
    const next = column >= 0 && column < 8 ? this.#squares[at + step[0] + 8 * step[1]] : undefined;
    if (!next) return;
    for (const square of this.#squares) square.tabIndex = square === next ? 0 : -1;
    next.focus();
  }
}
