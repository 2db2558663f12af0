// Finds the way through a game's lines. The first is the main line.

import { stepsAlong } from "./controls.js";

/** @import { Steps } from "./controls.js" */
/** @import { Line, Place } from "./types.js" */

/**
 * The move that leads to a place.
 * @param {Line[]} lines
 * @param {Place} place
 */
export function moveAt(lines, [line, ply]) {
  return lines[line]?.moves[ply - 1];
}

/**
 * The same position, named by the move that leads to it.
 * @param {Line[]} lines
 * @param {Place} place
 */
export function settled(lines, place) {
  while (place[0] > 0 && place[1] === 0) place = lines[place[0]]?.from ?? [0, 0];
  return place;
}

/**
 * The moves from the start to a place.
 * @param {Line[]} lines
 * @param {Place} place
 */
export function path(lines, place) {
  const parts = [];
  for (let [line, ply] = place; ; [line, ply] = lines[line]?.from ?? [0, 0]) {
    parts.unshift(lines[line]?.moves.slice(0, ply) ?? []);
    if (line === 0) return parts.flat();
  }
}

/**
 * The first move of the next line: of the first that this move has, or else of the one that follows
 * the line that it is in.
 * @param {Line[]} lines
 * @param {Place} place
 * @returns {Place | undefined}
 */
function nextLine(lines, place) {
  for (let after = 0; ; [after] = place, place = lines[after]?.owner ?? [0, 0]) {
    const next = moveAt(lines, place)?.lines?.find((it) => it > after && lines[it]?.moves.length);
    if (next) return [next, 1];
    if (place[0] === 0) return undefined;
  }
}

/**
 * What the keys do at a place.
 * @param {Line[]} lines
 * @param {Place} place
 * @param {(place: Place) => void} goTo
 * @returns {Steps}
 */
export function steps(lines, place, goTo) {
  const [line, ply] = place;
  const plies = lines[line]?.moves.length ?? 0;
  /** @param {Place | undefined | false} to */
  const step = (to) => to && (() => goTo(settled(lines, to)));
  return {
    ...stepsAlong(ply, plies, (to) => goTo(settled(lines, [line, to]))),
    Home: step(ply > 0 && [0, 0]),
    ArrowDown: step(nextLine(lines, place)),
    ArrowUp: step(line > 0 && lines[line]?.owner),
  };
}
