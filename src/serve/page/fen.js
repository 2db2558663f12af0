// Reads what the page draws from a FEN that the server wrote. It knows no rule of chess.

/**
 * @typedef {object} Placement
 * @property {Map<string, string>} pieces letters by square, White's in capitals
 * @property {string | null} pocket the pieces in hand, in Crazyhouse
 * @property {boolean} whiteToMove
 * @property {number} moveNumber
 */

export const FILES = "abcdefgh";

/**
 * @param {string} fen
 * @returns {Placement}
 */
export function readFen(fen) {
  const [first = "", turn, ...rest] = fen.split(" ");
  const [ranks = "", pocket = null] = first.split(/[[\]]/);
  const pieces = new Map();
  ranks.split("/").forEach((rank, row) => {
    const squares = rank.replaceAll("~", "").replace(/\d/g, (gap) => ".".repeat(Number(gap)));
    [...squares].forEach((letter, file) => {
      if (letter !== ".") pieces.set(`${FILES[file]}${8 - row}`, letter);
    });
  });
  return { pieces, pocket, whiteToMove: turn === "w", moveNumber: Number(rest.at(-1)) || 1 };
}
