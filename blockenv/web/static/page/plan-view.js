import { marksOf } from "./aim.js";
import { byId, shape } from "./elements.js";
import { tintOf } from "./tints.js";

/**
 * @import { Cell } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Placement } from "./aim.js"
 */

const ORDINALS = ["1st", "2nd", "3rd"];
const HEADINGS = [
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
];
/** In cells: from a cell's middle to the outline, and how far before a corner the outline starts to bend. */
const [EDGE, BEND] = [0.47, 0.22];

/**
 * Mark the pieces of these moves in the tray, and outline their cells on the board.
 * @param {Position} position
 * @param {Placement[]} steps
 */
export function showSteps(position, steps) {
  const { size } = position.rules;
  byId("plan").setAttribute("viewBox", `0 0 ${size} ${size}`);
  byId("plan").replaceChildren(...drawSteps(position, steps));
  [...byId("tray").children].forEach((button, slot) => {
    const order = steps.findIndex((step) => step.slot === slot);
    if (order < 0) button.removeAttribute("data-step");
    else button.setAttribute("data-step", steps.length === 1 ? "Hint" : ORDINALS[order]);
    button.classList.toggle("hinted", order === 0);
  });
}

/**
 * The outlines of these moves, one unit to a cell, the first on top. Several are numbered.
 * @param {Position} position
 * @param {Placement[]} steps
 */
export function drawSteps(position, steps) {
  const drawings = marksOf(position, steps).map(({ step, piece, place }, order) => {
    const [d, cx, cy] = [outline(step.cells), place.col + 0.5, place.row + 0.5];
    const mark =
      steps.length === 1
        ? [shape("circle", { class: "tap", cx, cy, r: 0.13 })]
        : [shape("circle", { cx, cy, r: 0.28 }), shape("text", { x: cx, y: cy }, String(order + 1))];
    return shape(
      "g",
      { class: order === 0 ? "step first" : "step", "data-tint": tintOf(piece) },
      ...step.cells.map(([y, x]) => shape("rect", { x, y, width: 1, height: 1, rx: 0.18 })),
      shape("path", { class: "halo", d }),
      shape("path", { d }),
      ...mark,
    );
  });
  return drawings.reverse();
}

/**
 * An SVG path around these cells, with rounded corners. It is drawn clockwise, from the middle of each outer
 * side to the middle of the next.
 * @param {Cell[]} cells
 */
function outline(cells) {
  const inside = new Set(cells.map(String));
  const stretches = cells.flatMap(([row, col]) =>
    HEADINGS.map(([down, across]) => {
      // Seen from the cell's middle, along the heading. The outside is on the left.
      /** @type {(ahead: number, left: number) => Cell} */
      const at = (ahead, left) => [row + ahead * down - left * across, col + ahead * across + left * down];
      /** @type {(ahead: number, left: number) => boolean} */
      const has = (ahead, left) => inside.has(String(at(ahead, left)));
      /** @type {(ahead: number, left: number) => string} */
      const point = (ahead, left) =>
        at(ahead, left)
          .map((value) => value + 0.5)
          .reverse()
          .join(" ");
      if (has(0, 1)) return "";
      const start = `M${point(0, EDGE)}`;
      if (has(1, 0) && !has(1, 1)) return `${start}L${point(1, EDGE)}`;
      const [corner, turn, end] = has(1, 0) ? [1 - EDGE, BEND, 1] : [EDGE, -BEND, 0];
      const bend = `L${point(corner - BEND, EDGE)}Q${point(corner, EDGE)} ${point(corner, EDGE + turn)}`;
      return `${start}${bend}L${point(corner, end)}`;
    }),
  );
  return stretches.join("");
}
