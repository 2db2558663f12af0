// Requests to the server. Paths are relative, so the page also works under a proxy's prefix.

/** @import { Answers } from "./types.js" */

/** @typedef {Record<string, string>} Params */

/**
 * The query of an address, without the empty parameters.
 * @param {Params} params
 */
export function query(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text.replaceAll("%2C", ",").replaceAll("%2F", "/");
}

/** The request itself is wrong, so there is no use in making it again. */
export class Refusal extends Error {}

/**
 * Fails with an error that is fit to show.
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Params} params
 * @param {AbortSignal | null} signal
 * @returns {Promise<Answers[Path]>}
 */
export async function ask(path, params = {}, signal = null) {
  const response = await fetch(`api/${path}?${query(params)}`, { signal }).catch(() => {
    throw new Error("The server does not answer. Is p16 serve still running?");
  });
  if (!response.ok) {
    const text = await response.text();
    const cause = text.replace(/^[a-z ]+: /, "") || response.statusText;
    throw response.status < 500 ? new Refusal(cause) : new Error(cause);
  }
  return response.json();
}
