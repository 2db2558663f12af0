// A game's evaluations as a graph of White's chances. A click goes to that move.

import { h, set, svg } from "./dom.js";

/** @import { Move } from "./types.js" */

/**
 * From 0 when White wins to 1 when Black does. It flattens out, so that small edges stay visible.
 * @param {Move} move
 */
function depth({ eval: value, san, fen }) {
  const isMate = san.endsWith("#") || (value && "mate" in value && value.mate === 0);
  if (isMate) return fen.includes(" b ") ? 0 : 1;
  if (!value) return undefined;
  if ("mate" in value) return value.mate > 0 ? 0 : 1;
  return 1 / (1 + Math.exp(value.cp / 270));
}

export class EvalGraph {
  #cursor = svg("line", { class: "cursor", y1: 0, y2: 1 });
  element;

  /**
   * @param {Move[]} plies
   * @param {(ply: number) => void} goTo
   */
  constructor(plies, goTo) {
    const points = plies.flatMap((ply, at) =>
      depth(ply) === undefined ? [] : [[at + 1, depth(ply)]],
    );
    const outline = [[0, 1], [0, 0.5], ...points, [points.at(-1)?.[0], 1]];
    const graph = svg(
      "svg",
      {
        viewBox: `0 0 ${plies.length} 1`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": "Graph of the evaluations",
      },
      svg("polygon", { points: outline.join(" ") }),
      svg("line", { class: "level", x1: 0, x2: plies.length, y1: 0.5, y2: 0.5 }),
      this.#cursor,
    );
    graph.addEventListener("click", ({ clientX }) => {
      const { left, width } = graph.getBoundingClientRect();
      goTo(Math.round(((clientX - left) / width) * plies.length));
    });
    this.element = h("div", { class: "eval-graph" }, graph);
  }

  /** @param {number} ply */
  show(ply) {
    set(this.#cursor, { x1: ply, x2: ply });
  }
}
