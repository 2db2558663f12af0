// A part of the page that shows the answer to a request, or says why it does not yet.

import { ask, askAndKeep, keptAnswer, newJob, query, refreshes, Refusal } from "./api.js";
import { button, fill, h, set } from "./dom.js";
import { causeOf } from "./messages.js";
import * as place from "./place.js";

/** @import { Params } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Answers } from "./types.js" */

/** A quicker answer replaces the old one with no word in between. */
const QUICK_MILLIS = 250;
const PROGRESS_MILLIS = 600;

export class Panel {
  element = h("div", { class: "panel", tabindex: -1 });
  #requests = new AbortController();
  /** The request whose answer is shown or awaited. */
  #asked = "";
  #look = "";
  /** @type {(answer: any) => Child[]} */
  #render = () => [];
  #activity;
  #onBlank;

  /**
   * @param {string} activity what the server does meanwhile, such as "Counting games"
   * @param {() => void} [onBlank] called when the old answer goes and no new one is there
   */
  constructor(activity, onBlank) {
    this.#activity = activity;
    this.#onBlank = onBlank;
  }

  /** Stops the request, and with it the server's work. */
  stop() {
    this.#requests.abort();
    this.#asked = "";
    set(this.element, { "aria-busy": undefined });
  }

  /** Stops the request, and shows nothing. */
  clear() {
    this.stop();
    this.#blank([]);
  }

  /**
   * Shows an answer. One that is kept shows at once, and one that is shown already stays.
   * @template {keyof Answers} Path
   * @param {Path} path
   * @param {Params} params
   * @param {(answer: Answers[Path]) => Child[]} render
   * @param {string} look a text that changes if `render` would now show the same answer otherwise
   */
  load(path, params, render, look = "") {
    const request = `${path}?${query(params)}`;
    const isSame = `${refreshes} ${request}` === this.#asked;
    const looksSame = look === this.#look;
    this.#render = render;
    this.#look = look;
    if (isSame && (looksSame || this.element.hasAttribute("aria-busy"))) return;
    this.stop();
    this.#asked = `${refreshes} ${request}`;
    const answer = keptAnswer(request);
    if (answer === undefined) void this.#fetch(request);
    else this.#show(render(answer));
  }

  /** @param {string} request */
  async #fetch(request) {
    this.#requests = new AbortController();
    const { signal } = this.#requests;
    const job = newJob();
    const waiting = new AbortController();
    set(this.element, { "aria-busy": "true" });
    void this.#showProgress(job, AbortSignal.any([signal, waiting.signal]));
    try {
      const answer = await askAndKeep(request, job, signal);
      if (!signal.aborted) this.#show(this.#render(answer));
    } catch (error) {
      if (signal.aborted) return;
      const retry =
        !(error instanceof Refusal) && button({}, () => void this.#fetch(request), "Try again");
      if (retry) this.#asked = "";
      const cause = h("span", {}, causeOf(error));
      this.#blank([h("p", { class: "failure", role: "alert" }, cause, retry)]);
    } finally {
      waiting.abort();
      if (!signal.aborted) set(this.element, { "aria-busy": undefined });
      place.settle();
    }
  }

  /**
   * @param {string} job
   * @param {AbortSignal} signal ends the waiting
   */
  async #showProgress(job, signal) {
    /** @param {number} millis */
    const pause = (millis) => new Promise((resume) => setTimeout(resume, millis));
    await pause(QUICK_MILLIS);
    if (signal.aborted) return;
    const bar = h("progress", { hidden: true, "aria-label": this.#activity });
    this.#blank([h("p", { class: "loading", role: "status" }, `${this.#activity}…`), bar]);
    for (await pause(PROGRESS_MILLIS); !signal.aborted; await pause(PROGRESS_MILLIS)) {
      const status = await ask("progress", { job }).catch(() => null);
      set(bar, { hidden: false, value: status?.share ?? undefined });
    }
  }

  /** @param {Child[]} children */
  #blank(children) {
    this.#onBlank?.();
    this.#show(children);
  }

  /** @param {Child[]} children */
  #show(children) {
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, children);
    if (hadFocus)
      (this.element.querySelector("button") ?? this.element).focus({ preventScroll: true });
  }
}
