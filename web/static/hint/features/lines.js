import { count, newRows } from "../rows.js";
import { features } from "./sheet.js";

/**
 * @import { Geometry } from "../geometry.js"
 * @import { Stencil } from "../stencil.js"
 */

const MOST_LACKING = 7;
/** For the board last described: how many cells each row lacks, and the columns that lack each number. */
export const rowLacks = newRows();
export const columnsLacking = new Int32Array(MOST_LACKING + 1);

/**
 * How close the lines are to clearing.
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 * @param {number} index
 */
export function writeLines({ size, whole, clearsRows, clearsColumns, boxes, boxHeight }, empty, index) {
  // Every column's count of empty cells at once, as three binary digits and a mark for 8 or more.
  let ones = 0,
    twos = 0,
    fours = 0,
    more = clearsColumns ? 0 : whole;
  for (let row = 0; row < size; row++) {
    const carry = ones & empty[row];
    ones ^= empty[row];
    more |= fours & twos & carry;
    fours ^= twos & carry;
    twos ^= carry;
  }
  for (let lacking = 1; lacking <= MOST_LACKING; lacking++) {
    const digits =
      (lacking & 1 ? ones : ~ones) & (lacking & 2 ? twos : ~twos) & (lacking & 4 ? fours : ~fours);
    columnsLacking[lacking] = digits & ~more;
    features[index + lacking - 1] = count(digits & ~more) / 4;
  }
  for (let row = 0; row < size; row++) {
    rowLacks[row] = clearsRows ? count(empty[row]) : -1;
    tally(index, rowLacks[row]);
  }
  if (!boxHeight) return index + MOST_LACKING;

  features.fill(0, index + MOST_LACKING, index + 2 * MOST_LACKING);
  for (const { top, columns } of boxes) {
    let lacking = 0;
    for (let row = top; row < top + boxHeight; row++) lacking += count(empty[row] & columns);
    tally(index + MOST_LACKING, lacking);
  }
  return index + 2 * MOST_LACKING;
}

/**
 * @param {number} index
 * @param {number} lacking
 */
function tally(index, lacking) {
  if (lacking >= 1 && lacking <= MOST_LACKING) features[index + lacking - 1] += 1 / 4;
}

/**
 * How many of these places finish a row or column of the board last given to `writeLines`.
 * @param {Stencil} stencil
 * @param {Int32Array} places
 */
export function countFinishers({ rows, height, width, columnCounts, lastRow }, places) {
  let inAnyRow = 0,
    total = 0;
  for (let col = 0; col < width; col++) inAnyRow |= columnsLacking[columnCounts[col]] >> col;
  for (let row = 0; row <= lastRow; row++) {
    let finishing = inAnyRow;
    for (let down = 0; down < height; down++) {
      if (rows[down] && rowLacks[row + down] === count(rows[down])) finishing = -1;
    }
    total += count(places[row] & finishing);
  }
  return total;
}
