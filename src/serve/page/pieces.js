// The pictures and names of the pieces. A piece is its letter in a FEN.

import { svg } from "./dom.js";

/** @type {Record<string, string>} */
const ROLES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

/** @param {string} piece */
export function colorOf(piece) {
  return piece === piece.toUpperCase() ? "white" : "black";
}

/** @param {string} piece */
export function nameOf(piece) {
  return `${colorOf(piece)} ${ROLES[piece.toLowerCase()]}`;
}

/** @param {string} piece */
export function picture(piece) {
  return svg(
    "svg",
    { class: `piece ${colorOf(piece)}`, viewBox: "0 0 100 100", "aria-hidden": "true" },
    svg("use", { href: `page/pieces.svg#${piece.toLowerCase()}` }),
  );
}
