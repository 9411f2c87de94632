// The ways in which one piece fits a board.

import { copyRows, count, firstColumn, lastColumn } from "../rows.js";

/** @import { Stencil } from "../stencil.js" */

/**
 * Write the piece's places into `places`, and give their number.
 * @param {Stencil} stencil
 * @param {Int32Array} empty
 * @param {Int32Array} places
 */
export function findPlaces(stencil, empty, places) {
  let total = 0;
  for (let row = 0; row <= stencil.lastRow; row++)
    total += count((places[row] = stencil.placesInRow(empty, row)));
  places[stencil.lastRow + 1] = 0;
  return total;
}

/**
 * The places where the piece rests in a corner; if `wedged`, those where it also cannot slide on one axis.
 * @param {Stencil} stencil
 * @param {Int32Array} places
 * @param {boolean} wedged
 */
export function countSnug({ lastRow }, places, wedged) {
  let total = 0;
  for (let row = 0, above = 0; row <= lastRow; above = places[row++]) {
    const here = places[row],
      below = places[row + 1],
      right = here >> 1,
      left = here << 1;
    const cornered = here & ~(left & right) & ~(above & below);
    total += count(wedged ? cornered & ~((left | right) & (above | below)) : cornered);
  }
  return total;
}

/**
 * The board once the piece has taken its first place, if it has one. Nothing clears.
 * @param {Stencil} stencil
 * @param {Int32Array} empty
 * @param {Int32Array} out
 */
export function afterFirst(stencil, empty, out) {
  copyRows(empty, out);
  for (let row = 0; row <= stencil.lastRow; row++) {
    const places = stencil.placesInRow(empty, row);
    if (!places) continue;
    stencil.fill(out, row, firstColumn(places));
    break;
  }
  return out;
}

/**
 * The same for its last place.
 * @param {Stencil} stencil
 * @param {Int32Array} empty
 * @param {Int32Array} out
 */
export function afterLast(stencil, empty, out) {
  copyRows(empty, out);
  for (let row = stencil.lastRow; row >= 0; row--) {
    const places = stencil.placesInRow(empty, row);
    if (!places) continue;
    stencil.fill(out, row, lastColumn(places));
    break;
  }
  return out;
}
