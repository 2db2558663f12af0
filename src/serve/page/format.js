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
