// The search's form of a board: one integer for each row, in which bit `col` is set if that cell is EMPTY.
// Any other set of cells, such as the places of a piece, has the same form. One spare row of zeros follows
// the last, so the row below any row can be read.

/** @import { Position } from "../engine/position.js" */

const LARGEST_BOARD = 11;
const COUNTS = new Uint8Array(1 << LARGEST_BOARD);
for (let bits = 1; bits < COUNTS.length; bits++) COUNTS[bits] = COUNTS[bits >> 1] + (bits & 1);

export const newRows = () => new Int32Array(LARGEST_BOARD + 1);

/**
 * How many cells one row holds.
 * @param {number} bits
 */
export const count = (bits) => COUNTS[bits];

/**
 * A row and its negative share only the lowest set bit.
 * @param {number} bits
 */
export const firstColumn = (bits) => 31 - Math.clz32(bits & -bits);

/** @param {number} bits */
export const lastColumn = (bits) => 31 - Math.clz32(bits);

/**
 * Quicker than `set` for so few numbers.
 * @param {Int32Array} from
 * @param {Int32Array} to
 */
export function copyRows(from, to) {
  for (let row = 0; row < LARGEST_BOARD; row++) to[row] = from[row];
}

/** @param {Position} position */
export function emptyCells({ board, rules: { size } }) {
  const empty = newRows();
  board.forEach((filled, cell) => (empty[Math.floor(cell / size)] |= (1 - filled) << (cell % size)));
  return empty;
}
