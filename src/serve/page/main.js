// The frame of the page. It shows the view that the address names, and hands it the keys.

import { watchArchives } from "./api.js";
import { button, fill, h, set } from "./dom.js";
import { Explorer } from "./explorer.js";
import { count } from "./format.js";
import { notice } from "./messages.js";
import { Overview } from "./overview.js";
import { Panel } from "./panel.js";
import { Replay } from "./replay.js";
import { Search } from "./search.js";
import * as state from "./state.js";

/** @import { Archives, View } from "./types.js" */

/**
 * @param {string} name the value of `view` in the address
 * @param {string} title
 * @param {View} view
 */
function tab(name, title, view) {
  return { name, title, view, link: h("a", { href: state.address({ view: name }) }, title) };
}

const explorer = tab("", "Explorer", new Explorer());
const replay = tab("game", "Game", new Replay());
const tabs = [
  explorer,
  tab("search", "Search", new Search()),
  tab("overview", "Overview", new Overview()),
];
const logo = h("a", { href: state.address({}) }, "p16");
const totals = h("span", { class: "muted totals" });
const notices = h("aside", { class: "notices" });
/** It is not in the page. If its request fails, so do the view's own, and those say why. */
const archives = new Panel("Opening the archives", () => (totals.textContent = ""));
const header = h(
  "header",
  {},
  h("h1", {}, logo),
  h("nav", { "aria-label": "Views" }, ...tabs.map(({ link }) => link)),
  totals,
);

/** @type {View | undefined} */
let shown;
/**
 * The view from which a game was opened. It goes on with its search, since the reader will be back.
 * @type {View | undefined}
 */
let waiting;
let hiddenNotices = "";

/** @param {typeof explorer} next */
function switchTo({ title, view, link }) {
  shown?.element.remove();
  if (view === replay.view) waiting = shown;
  else for (const other of [shown, waiting]) if (other !== view) other?.leave();
  shown = view;
  document.title = `${title} · p16`;
  for (const other of tabs) set(other.link, { "aria-current": other.link === link && "page" });
  document.body.append(view.element);
  scrollTo(0, 0);
}

function update() {
  const next = [...tabs, replay].find(({ name }) => name === state.get("view")) ?? explorer;
  // A tab leads back to where its view was left, and the logo to the start of the same variant.
  set(next.link, { href: state.addressWith({}) });
  if (next === explorer) set(logo, { href: state.address(state.pick(["variant"])) });
  if (next.view !== shown) switchTo(next);
  next.view.update();
  archives.load("archives", {}, showArchives);
}

/** @param {Archives} answer */
function showArchives({ archives, variants: [variant = "standard"], notices: texts }) {
  totals.textContent = count(
    archives.reduce((sum, { games }) => sum + games, 0),
    "game",
  );
  const hide = () => {
    hiddenNotices = String(texts);
    fill(notices, []);
  };
  const close = button({ class: "plain", "aria-label": "Hide the notices" }, hide, "✕");
  const hasNews = texts.length > 0 && String(texts) !== hiddenNotices;
  fill(notices, hasNews ? [h("div", {}, ...texts.map(notice)), close] : []);
  // If the archives have no standard chess, the explorer starts in a variant that they have.
  if (variant === "standard" || explorer.link.search) return [];
  for (const link of [logo, explorer.link]) set(link, { href: state.address({ variant }) });
  if (shown === explorer.view) queueMicrotask(() => state.adjust({ variant }));
  return [];
}

addEventListener("keydown", (event) => {
  // In an empty field the arrow keys have nothing to do, so they go on stepping through the moves.
  const isLetter = event.key.length === 1;
  const fields = isLetter ? "input[type=text]" : "input[type=text]:not(:placeholder-shown)";
  const isTyping = event.target instanceof Element && event.target.matches(`${fields}, select`);
  const isTaken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
  if (!isTyping && !isTaken && shown?.press?.(event.key)) event.preventDefault();
});

fill(document.body, [header, notices]);
state.watch(update);
void watchArchives(update);
