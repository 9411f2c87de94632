import { tapForCorner } from "./aim.js";
import { byId } from "./elements.js";
import { tintOf } from "./tints.js";

/**
 * @import { Cell } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Step } from "../hint/advice.js"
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
 * Mark the pieces of these moves in the tray, and outline their cells on the board. Several are numbered.
 * @param {Position} position
 * @param {Step[]} steps
 */
export function showSteps({ rules, tray }, steps) {
  /** @type {Set<string>} */
  const numbered = new Set();
  const marks = steps.flatMap((step, order) => {
    const piece = tray[step.slot];
    if (!piece) return [];
    const mark = shape("g", { class: order === 0 ? "step first" : "step", "data-tint": tintOf(piece) });
    for (const [y, x] of step.cells) mark.append(shape("rect", { x, y, width: 1, height: 1, rx: 0.18 }));
    const d = outline(step.cells);
    mark.append(shape("path", { class: "halo", d }), shape("path", { d }));
    const tap = tapForCorner(piece, step);
    if (steps.length === 1) {
      mark.append(shape("circle", { class: "tap", cx: tap.col + 0.5, cy: tap.row + 0.5, r: 0.13 }));
      return [mark];
    }
    // A later piece can lie where an earlier one was cleared, so each number takes a cell of its own.
    const cost = (/** @type {Cell} */ cell) =>
      Math.hypot(cell[0] - tap.row, cell[1] - tap.col) + (numbered.has(String(cell)) ? 9 : 0);
    const [row, col] = [...step.cells].sort((a, b) => cost(a) - cost(b))[0];
    numbered.add(String([row, col]));
    const number = shape("text", { x: col + 0.5, y: row + 0.5 });
    number.textContent = String(order + 1);
    mark.append(shape("circle", { cx: col + 0.5, cy: row + 0.5, r: 0.28 }), number);
    return [mark];
  });
  byId("plan").setAttribute("viewBox", `0 0 ${rules.size} ${rules.size}`);
  byId("plan").replaceChildren(...marks.reverse());
  [...byId("tray").children].forEach((button, slot) => {
    const order = steps.findIndex((step) => step.slot === slot);
    if (order < 0) button.removeAttribute("data-step");
    else button.setAttribute("data-step", steps.length === 1 ? "Hint" : ORDINALS[order]);
    button.classList.toggle("hinted", order === 0);
  });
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

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
