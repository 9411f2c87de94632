import { copyRows, firstColumn, newRows } from "./rows.js";

/**
 * @import { Geometry } from "./geometry.js"
 * @import { Stencil } from "./stencil.js"
 * @typedef {{ empty: Int32Array, streak: number, points: number }} Afterstate a board, and the points so far
 */

/** @returns {Afterstate} */
export const newAfterstate = () => ({ empty: newRows(), streak: 0, points: 0 });

/**
 * Play a piece at each of its places, in action order, as `Position.after` would but with nothing allocated.
 * @param {Geometry} geometry
 * @param {Afterstate} before
 * @param {Stencil} stencil
 * @param {Afterstate} after overwritten before each call of `visit`
 * @param {(cell: number) => void} visit given the number of the cell under the piece's corner
 */
export function forEachPlace(geometry, before, stencil, after, visit) {
  for (let row = 0; row <= stencil.lastRow; row++) {
    for (let places = stencil.placesInRow(before.empty, row); places; places &= places - 1) {
      const col = firstColumn(places);
      copyRows(before.empty, after.empty);
      stencil.fill(after.empty, row, col);
      const lines = clear(geometry, after.empty);
      after.streak = geometry.rules.streakAfter(before.streak, lines);
      after.points = before.points + stencil.cells;
      if (lines > 0) after.points += bonus(geometry, after.empty, before.streak, lines);
      visit(row * geometry.size + col);
    }
  }
}

/**
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 * @param {number} streak
 * @param {number} lines
 */
function bonus({ rules, size, whole }, empty, streak, lines) {
  let inEveryRow = whole;
  for (let row = 0; row < size; row++) inEveryRow &= empty[row];
  return rules.clearPoints(streak, lines) + (inEveryRow === whole ? rules.allClearBonus : 0);
}

const cleared = newRows();

/**
 * Empty all full regions together, and give their number.
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 */
function clear({ size, whole, clearsRows, clearsColumns, boxes, boxHeight }, empty) {
  let lines = 0;
  let fullColumns = clearsColumns ? whole : 0;
  for (let row = 0; row < size; row++) {
    const full = clearsRows && empty[row] === 0;
    cleared[row] = full ? whole : 0;
    if (full) lines++;
    fullColumns &= ~empty[row];
  }
  for (const { top, columns } of boxes) {
    let open = 0;
    for (let row = top; row < top + boxHeight; row++) open |= empty[row] & columns;
    if (open) continue;
    for (let row = top; row < top + boxHeight; row++) cleared[row] |= columns;
    lines++;
  }
  for (let columns = fullColumns; columns; columns &= columns - 1) lines++;
  if (lines > 0) for (let row = 0; row < size; row++) empty[row] |= cleared[row] | fullColumns;
  return lines;
}
