// The state of the page, which lives in its address so that links and the back button work.

import { query } from "./api.js";
import * as place from "./place.js";

/** @import { Params } from "./api.js" */

/** @type {() => void} */
let onChange = () => {};

/** How often an address was gone to, by a link, a form or the history. */
export let visits = 0;

/** @param {string} name */
export function get(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * @param {string[]} names
 * @returns {Params}
 */
export function pick(names) {
  return Object.fromEntries(names.map((name) => [name, get(name)]));
}

/**
 * The items of a list with commas.
 * @param {string} name
 */
export function list(name) {
  return get(name).split(",").filter(Boolean);
}

/**
 * A whole number within a range, or `usual` if there is none.
 * @param {string} name
 * @param {number} least
 * @param {number} most
 * @param {number} usual
 */
export function number(name, least, most, usual) {
  const value = Number.parseInt(get(name));
  return Number.isNaN(value) ? usual : Math.min(Math.max(value, least), most);
}

/**
 * The address of a state.
 * @param {Params} params
 */
export function address(params) {
  const text = query(params);
  return text ? `?${text}` : location.pathname;
}

/**
 * The address of the present state, with some changes.
 * @param {Params} changes
 */
export function addressWith(changes) {
  return address({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
}

/** @param {string} address */
export function isAt(address) {
  return new URL(address, location.href).href === location.href;
}

/**
 * Goes to an address, from which the back button returns.
 * @param {string} to
 * @param {Element} [from] the link that leads there
 */
export function visit(to, from) {
  place.save(from);
  if (!isAt(to)) history.pushState(null, "", to);
  visits += 1;
  onChange();
}

/**
 * Changes the state without a step in the history.
 * @param {Params} changes
 */
export function adjust(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  onChange();
}

/**
 * Calls `listener` now and at each change. Links to other states no longer load the page again.
 * @param {() => void} listener
 */
export function watch(listener) {
  onChange = listener;
  const arrive = () => {
    visits += 1;
    place.restore();
    listener();
    place.settle();
  };
  addEventListener("popstate", arrive);
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (
      link?.origin === location.origin &&
      link.pathname === location.pathname &&
      !opensElsewhere &&
      !event.defaultPrevented
    ) {
      event.preventDefault();
      visit(link.href, link);
    }
  });
  arrive();
}
