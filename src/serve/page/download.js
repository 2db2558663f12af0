// A link that downloads PGN. The browser keeps a failure to itself, so the server is asked how it went.

import { ask, newJob, query } from "./api.js";
import { h, set } from "./dom.js";
import { causeOf } from "./messages.js";

/** @import { Params } from "./api.js" */

const ASK_MILLIS = 400;
/** After so many questions, a download that the server has not heard of is taken as called off. */
const MOST_UNHEARD = 150;

export class Download {
  /** @type {Params} */
  #params = {};
  #job = "";
  link = h("a", { class: "button download", download: true }, "Download PGN");
  /** Says how the last download is going. */
  status = h("p", { hidden: true });

  constructor() {
    this.link.addEventListener("click", () => {
      this.#job = newJob();
      this.#point({ ...this.#params, job: this.#job });
      void this.#follow(this.#job);
    });
  }

  /** @param {Params} params which games */
  offer(params) {
    if (query(params) === query(this.#params) && this.link.href) return;
    this.#params = params;
    this.#point(params);
    this.status.hidden = true;
  }

  /** @param {Params} params */
  #point(params) {
    set(this.link, { href: `api/games.pgn?${query(params)}` });
  }

  /**
   * @param {string} text
   * @param {boolean} isFailure
   */
  #say(text, isFailure = false) {
    const role = isFailure ? "alert" : "status";
    set(this.status, { hidden: !text, role, class: isFailure ? "failure" : "muted" });
    this.status.textContent = text;
  }

  /** @param {string} job */
  async #follow(job) {
    this.#say("");
    try {
      for (let unheard = 0; unheard < MOST_UNHEARD;) {
        await new Promise((resume) => setTimeout(resume, ASK_MILLIS));
        const status = await ask("progress", { job });
        if (job !== this.#job) return;
        if (status?.failure) throw new Error(status.failure);
        if (status?.has_ended) return this.#say("");
        if (status) this.#say(`Downloading… ${Math.floor(100 * (status.share ?? 0))}%`);
        else unheard += 1;
      }
    } catch (error) {
      this.#say(`The download failed. ${causeOf(error)}`, true);
    }
  }
}
