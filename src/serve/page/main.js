// The frame of the page. It shows the view that the address names, and hands it the keys.

import { ask } from "./api.js";
import { button, fill, h, set } from "./dom.js";
import { Explorer } from "./explorer.js";
import { count } from "./format.js";
import { Overview } from "./overview.js";
import { notice } from "./panel.js";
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
const tabs = [
  explorer,
  tab("search", "Search", new Search()),
  tab("overview", "Overview", new Overview()),
];
const all = [...tabs, tab("game", "Game", new Replay())];
const totals = h("span", { class: "muted totals" });
const notices = h("aside", { class: "notices" });
const header = h(
  "header",
  {},
  h("h1", {}, h("a", { href: state.address({}) }, "p16")),
  h("nav", { "aria-label": "Views" }, ...tabs.map(({ link }) => link)),
  totals,
);

/** @type {View | undefined} */
let shown;

function update() {
  const { title, view, link } = all.find(({ name }) => name === state.get("view")) ?? explorer;
  // A tab leads back to where its view was left.
  set(link, { href: state.addressWith({}) });
  if (view !== shown) {
    shown?.leave();
    shown?.element.remove();
    shown = view;
    document.title = `${title} · p16`;
    for (const other of tabs) set(other.link, { "aria-current": other.link === link && "page" });
    document.body.append(view.element);
    scrollTo(0, 0);
  }
  view.update();
}

/** @param {Archives} answer */
function showArchives({ archives, variants, notices: texts }) {
  totals.textContent = count(
    archives.reduce((sum, { games }) => sum + games, 0),
    "game",
  );
  const close = button(
    { class: "plain", "aria-label": "Hide the notices" },
    () => notices.remove(),
    "✕",
  );
  if (texts.length > 0) fill(notices, [h("div", {}, ...texts.map(notice)), close]);
  const [variant] = variants;
  if (variant && variant !== "standard" && !location.search) state.adjust({ variant });
}

addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element && event.target.matches("input[type=text], select");
  const isTaken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
  if (!isTyping && !isTaken && shown?.press?.(event.key)) event.preventDefault();
});

fill(document.body, [header, notices]);
state.watch(update);
// If this fails, so do the view's own requests, and those say why.
ask("archives").then(showArchives, () => {});
