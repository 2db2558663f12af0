// Requests to the server, and the answers that are kept while the archives stay as they are.
// Paths are relative, so the page also works under a proxy's prefix.

/** @import { Answers } from "./types.js" */

/** @typedef {Record<string, string>} Params */

const MOST_KEPT = 100;
const WATCH_MILLIS = 1500;

/**
 * The latest answers by their requests, the oldest first.
 * @type {Map<string, any>}
 */
const kept = new Map();
/** The state of the archives, as the server last named it. */
let version = "";
let onRefresh = () => {};

/** How often all answers have become outdated. */
export let refreshes = 0;

/**
 * The query of an address, without the empty parameters.
 * @param {Params} params
 */
export function query(params) {
  const text = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return text.replaceAll("%2C", ",").replaceAll("%2F", "/");
}

/** A name by which the server tells how far a request has come. */
export function newJob() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** The request itself is wrong, so there is no use in making it again. */
export class Refusal extends Error {}

/** The server could not be reached. */
class Silence extends Error {}

/**
 * @param {string} request
 * @param {RequestInit} options
 */
async function send(request, options) {
  const response = await fetch(`api/${request}`, options).catch(() => {
    throw new Silence("The server does not answer. Is p16 serve still running?");
  });
  if (!response.ok) {
    const cause = (await response.text()).replace(/^[a-z ]+: /, "").trim() || response.statusText;
    throw response.status < 500 ? new Refusal(cause) : new Error(cause);
  }
  return { answer: await response.json(), archives: response.headers.get("p16-archives") };
}

/**
 * Asks for an answer that is not kept. It fails with an error that is fit to show.
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Params} params
 * @param {RequestInit} options
 * @returns {Promise<Answers[Path]>}
 */
export async function ask(path, params = {}, options = {}) {
  return (await send(`${path}?${query(params)}`, options)).answer;
}

/**
 * Like `ask`, but the answer is kept. If it shows that the archives have changed, all others are dropped.
 * @param {string} request a path with its query
 * @param {string} job
 * @param {AbortSignal} signal
 */
export async function askAndKeep(request, job, signal) {
  const { answer, archives } = await send(`${request}&job=${job}`, { signal });
  const hasChanged = isNews(archives);
  if (hasChanged) kept.clear();
  kept.set(request, answer);
  if (kept.size > MOST_KEPT) kept.delete([...kept.keys()][0] ?? "");
  if (hasChanged) announce();
  return answer;
}

/** @param {string} request a path with its query */
export function keptAnswer(request) {
  const answer = kept.get(request);
  if (kept.delete(request)) kept.set(request, answer);
  return answer;
}

/** @param {string | null} archives */
function isNews(archives) {
  const before = version;
  version = archives ?? version;
  return before !== "" && before !== version;
}

function announce() {
  refreshes += 1;
  onRefresh();
}

/** Drops all answers, and has the page ask again. */
export function refresh() {
  kept.clear();
  announce();
}

/**
 * Calls `listener` whenever the answers have become outdated.
 * @param {() => void} listener
 */
export async function watchArchives(listener) {
  onRefresh = listener;
  for (;;) {
    await new Promise((resume) => setTimeout(resume, WATCH_MILLIS));
    if (document.hidden) continue;
    // While the server is away, what the page shows is the best that is known.
    const archives = await send("version", {}).then(
      (sent) => sent.archives,
      (error) => (error instanceof Silence ? null : "failed"),
    );
    if (isNews(archives)) refresh();
  }
}
