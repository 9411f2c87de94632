import { tapForCorner } from "./aim.js";
import { byId } from "./elements.js";
import { tintOf } from "./tints.js";

/**
 * @import { Cell } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Step } from "../hint/advice.js"
 */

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
    for (const [y, x] of step.cells) mark.append(shape("rect", { x, y, width: 1, height: 1 }));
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
    else button.setAttribute("data-step", steps.length === 1 ? "Hint" : String(order + 1));
    button.classList.toggle("hinted", order === 0);
  });
}

/**
 * An SVG path along every side of these cells that has none of them beyond it.
 * @param {Cell[]} cells
 */
function outline(cells) {
  const inside = new Set(cells.map(String));
  /** @type {(row: number, col: number, side: string) => string} */
  const unless = (row, col, side) => (inside.has(String([row, col])) ? "" : side);
  const sides = cells.flatMap(([row, col]) => [
    unless(row - 1, col, `M${col} ${row}h1`),
    unless(row + 1, col, `M${col} ${row + 1}h1`),
    unless(row, col - 1, `M${col} ${row}v1`),
    unless(row, col + 1, `M${col + 1} ${row}v1`),
  ]);
  return sides.join("");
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
