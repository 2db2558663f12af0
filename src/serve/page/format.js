// Numbers, dates and names as people read them.

/** @import { Eval } from "./types.js" */

/** @type {Record<string, string>} */
export const VARIANTS = {
  standard: "Standard",
  chess960: "Chess960",
  crazyhouse: "Crazyhouse",
  antichess: "Antichess",
  atomic: "Atomic",
  horde: "Horde",
  kingOfTheHill: "King of the Hill",
  racingKings: "Racing Kings",
  threeCheck: "Three-check",
};

/** @type {Record<string, string>} */
export const SPEEDS = {
  ultrabullet: "UltraBullet",
  bullet: "Bullet",
  blitz: "Blitz",
  rapid: "Rapid",
  classical: "Classical",
  correspondence: "Correspondence",
};

/** @param {number} number */
export function digits(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = (100 * part) / (whole || 1);
  return part > 0 && share < 0.5 ? "<1%" : `${Math.round(share)}%`;
}

/** @param {number} bytes */
export function size(bytes) {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power > 0 && value < 100 ? 1 : 0)} ${units[power]}`;
}

/** @param {number} yyyymmdd with 0 for what is unknown */
export function date(yyyymmdd) {
  return String(yyyymmdd)
    .padStart(8, "0")
    .replace(/(....)(..)(..)/, "$1-$2-$3")
    .replace(/(-00)+$/, "");
}

/** @param {number} millis */
export function clock(millis) {
  const seconds = Math.floor(millis / 1000);
  const minutes = Math.floor(seconds / 60);
  /** @param {number} part */
  const padded = (part) => String(part % 60).padStart(2, "0");
  const front = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${padded(minutes)}`;
  const tenths = seconds < 60 && millis % 1000 ? `.${Math.floor((millis % 1000) / 100)}` : "";
  return `${front}:${padded(seconds)}${tenths}`;
}

/** @param {Eval} value */
export function evaluation(value) {
  if ("mate" in value) return `#${value.mate}`;
  return `${value.cp > 0 ? "+" : ""}${(value.cp / 100).toFixed(2)}`;
}

/** @param {string} text as PGN has it */
export function result(text) {
  return text.replaceAll("1/2", "½").replace("-", "–");
}

/**
 * The signs of the PGN standard's NAGs and of ChessBase's, with their meanings. Where White and
 * Black each have a number, Black's is the next one.
 * @type {Record<number, [string, string]>}
 */
const SYMBOLS = {
  1: ["!", "Good move"],
  2: ["?", "Mistake"],
  3: ["!!", "Brilliant move"],
  4: ["??", "Blunder"],
  5: ["!?", "Interesting move"],
  6: ["?!", "Dubious move"],
  7: [" □", "Only move"],
  8: [" □", "Only move"],
  10: [" =", "Equal"],
  11: [" =", "Equal and quiet"],
  12: [" =", "Equal and active"],
  13: [" ∞", "Unclear"],
  14: [" +=", "White is slightly better"],
  15: [" =+", "Black is slightly better"],
  16: [" ±", "White is better"],
  17: [" ∓", "Black is better"],
  18: [" +−", "White is winning"],
  19: [" −+", "Black is winning"],
  20: [" +−−", "White is crushing"],
  21: [" −−+", "Black is crushing"],
  22: [" ⊙", "Zugzwang"],
  26: [" ○", "Space"],
  32: [" ⟳", "Development"],
  36: [" ↑", "Initiative"],
  40: [" →", "Attack"],
  44: [" =/∞", "Compensation"],
  132: [" ⇆", "Counterplay"],
  138: [" ⊕", "Time trouble"],
  140: [" ∆", "With the idea"],
  142: [" ⌓", "Better is"],
  146: [" N", "Novelty"],
};

/**
 * @param {number} nag
 * @returns {[string, string]}
 */
export function symbol(nag) {
  const ofWhite = nag > 21 && nag < 140 && nag % 2 === 1 ? SYMBOLS[nag - 1] : undefined;
  return SYMBOLS[nag] ?? ofWhite ?? [` $${nag}`, `Annotation ${nag}`];
}

/** @param {number} millis */
export function duration(millis) {
  return millis < 60_000
    ? `${Number((millis / 1000).toFixed(millis < 1000 ? 2 : 1))} s`
    : clock(millis);
}
