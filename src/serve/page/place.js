// The reader's place on the page: how far it is scrolled, and the link that was followed from it.
// Each step of the history keeps its own, so the back button returns to it.

/** @typedef {{ top: number, link: string }} Place */

const SAVE_MILLIS = 200;

/**
 * The place to return to, until all that the page waits for has come.
 * @type {Place | null}
 */
let wanted = null;
/**
 * An element to bring into view, likewise.
 * @type {HTMLElement | null}
 */
let revealed = null;
let saving = 0;

/** @param {Element | null} from the link that is followed */
export function save(from = document.activeElement) {
  clearTimeout(saving);
  const link = from instanceof HTMLAnchorElement ? from.getAttribute("href") : "";
  history.replaceState({ top: scrollY, link }, "");
  stay();
}

/** Returns to the place of the present step of the history. */
export function restore() {
  clearTimeout(saving);
  stay();
  wanted = history.state;
}

/**
 * Scrolls to the top of an element, unless that is well in view.
 * @param {HTMLElement} element
 */
export function reveal(element) {
  revealed = element;
  settle();
}

function stay() {
  wanted = revealed = null;
}

/** To be called whenever the page has grown. */
export function settle() {
  if (wanted) {
    const { top, link } = wanted;
    scrollTo(0, top);
    const links = [...document.querySelectorAll("main a")];
    const followed = links.find((other) => other.getAttribute("href") === link);
    if (followed instanceof HTMLElement) followed.focus({ preventScroll: true });
  }
  const top = revealed?.getBoundingClientRect().top ?? 0;
  if (top < 0 || top > innerHeight * 0.6) revealed?.scrollIntoView();
  if (!document.querySelector("[aria-busy]")) stay();
}

history.scrollRestoration = "manual";
for (const type of ["wheel", "touchmove", "keydown"]) addEventListener(type, stay, true);
addEventListener("scroll", () => {
  clearTimeout(saving);
  saving = setTimeout(() => wanted || revealed || save(), SAVE_MILLIS);
});
