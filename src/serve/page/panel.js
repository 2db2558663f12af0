// A part of the page that shows the answer to a request, or says why it does not yet.

import { ask, query, Refusal } from "./api.js";
import { button, fill, h, set } from "./dom.js";

/** @import { Params } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Answers } from "./types.js" */

/** A quicker answer replaces the old one with no word in between. */
const QUICK_MILLIS = 250;
const SLOW_MILLIS = 3000;

/** @param {string} text */
export function empty(text) {
  return h("p", { class: "empty" }, text);
}

/**
 * One of the server's remarks. It writes commands between backticks.
 * @param {string} text
 */
export function notice(text) {
  const parts = text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));
  return h("p", { class: "notice" }, ...parts);
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}

export class Panel {
  element = h("div", { class: "panel", tabindex: -1 });
  #requests = new AbortController();
  /** The request whose answer is shown or awaited. */
  #asked = "";
  #activity;

  /** @param {string} activity what the server does meanwhile, such as "Counting games" */
  constructor(activity) {
    this.#activity = activity;
  }

  /** Whether no newer answer is awaited. */
  get isCurrent() {
    return !this.element.hasAttribute("aria-busy");
  }

  /** Stops the request, and with it the server's work. */
  stop() {
    this.#requests.abort();
    this.#asked = "";
  }

  /** Stops the request, and shows nothing. */
  clear() {
    this.stop();
    this.element.replaceChildren();
  }

  /**
   * Does nothing if the request is the same as the last.
   * @template {keyof Answers} Path
   * @param {Path} path
   * @param {Params} params
   * @param {(answer: Answers[Path]) => Child[]} render
   * @param {() => void} [onFailure]
   */
  async load(path, params, render, onFailure) {
    const request = `${path}?${query(params)}`;
    if (request === this.#asked) return;
    this.stop();
    this.#asked = request;
    this.#requests = new AbortController();
    const { signal } = this.#requests;
    set(this.element, { "aria-busy": "true" });
    /** @param {string} text */
    const say = (text) =>
      signal.aborted || this.#show([h("p", { class: "loading", role: "status" }, text)]);
    const timers = [
      setTimeout(say, QUICK_MILLIS, `${this.#activity}…`),
      setTimeout(
        say,
        SLOW_MILLIS,
        `${this.#activity}… This needs a scan of the games, which may take a while.`,
      ),
    ];
    try {
      const answer = await ask(path, params, signal);
      if (!signal.aborted) this.#show(render(answer));
    } catch (error) {
      if (signal.aborted) return;
      this.#asked = "";
      onFailure?.();
      const retry =
        !(error instanceof Refusal) &&
        button({}, () => void this.load(path, params, render, onFailure), "Try again");
      this.#show([
        h("p", { class: "failure", role: "alert" }, h("span", {}, causeOf(error)), retry),
      ]);
    } finally {
      timers.forEach(clearTimeout);
      if (!signal.aborted) set(this.element, { "aria-busy": undefined });
    }
  }

  /** @param {Child[]} children */
  #show(children) {
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, children);
    if (hadFocus)
      (this.element.querySelector("button") ?? this.element).focus({ preventScroll: true });
  }
}
