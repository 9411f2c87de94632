// What the lines that are close to clearing promise. Only the risk network reads these.

import { count, newRows } from "../rows.js";
import { columnsLacking, rowLacks } from "./lines.js";
import { features, scarcity } from "./sheet.js";

/** @import { Geometry } from "../geometry.js" */

const [MOST_LACKING, MOST_BLOCKING] = [4, 6];
const [rows, cols, rowGaps, colGaps, freed] = Array.from({ length: 5 }, newRows);

/**
 * For the board last given to `writeLines`.
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 * @param {number} index
 */
export function writeProspects({ size, whole }, empty, index) {
  /** @type {(cells: Int32Array, height: number, width: number) => number} */
  const spaces = (cells, height, width) => countRectangles(cells, size, height, width);
  for (const each of [rows, cols, rowGaps, colGaps, freed]) each.fill(0);
  for (let lacking = 1; lacking <= MOST_LACKING; lacking++) {
    let sharedGaps = 0;
    for (let row = 0; row < size; row++) {
      if (rowLacks[row] === lacking) rows[row] = whole;
      cols[row] |= columnsLacking[lacking];
      rowGaps[row] = rows[row] & empty[row];
      colGaps[row] = cols[row] & empty[row];
      freed[row] = empty[row] | rows[row] | cols[row];
      sharedGaps += count(rowGaps[row] & cols[row]);
    }
    const wallColumns = count(cols[0] & (1 | (1 << (size - 1))));
    const squares = spaces(freed, 3, 3);
    features[index++] = (spaces(rows, 2, 1) + spaces(cols, 1, 2)) / 16;
    features[index++] = (spaces(rows, 3, 1) + spaces(cols, 1, 3)) / 16;
    features[index++] = (count(rows[0]) + count(rows[size - 1]) + wallColumns * size) / 16;
    features[index++] = (spaces(rowGaps, 1, 2) + spaces(colGaps, 2, 1)) / 4;
    features[index++] = (spaces(rowGaps, 2, 1) + spaces(colGaps, 1, 2)) / 4;
    features[index++] = sharedGaps / 4;
    features[index++] = (size * size - spaces(freed, 1, 1)) / 16;
    features[index++] = scarcity(squares);
    features[index++] = Math.sqrt(squares) / 2;
    features[index++] = Math.sqrt(spaces(freed, 3, 6) + spaces(freed, 6, 3)) / 2;
    features[index++] = Math.sqrt(spaces(freed, 1, 5) + spaces(freed, 5, 1)) / 2;
  }
  return writeBlockedSquares(empty, size, index);
}

/**
 * @param {Int32Array} empty
 * @param {number} size
 * @param {number} index
 */
function writeBlockedSquares(empty, size, index) {
  const end = index + MOST_BLOCKING;
  features.fill(0, index, end);
  for (let row = 0; row + 3 <= size; row++) {
    for (let window = 0b111; window < 1 << size; window <<= 1) {
      const free =
        count(empty[row] & window) + count(empty[row + 1] & window) + count(empty[row + 2] & window);
      if (free < 9 && 9 - free <= MOST_BLOCKING) features[index + 8 - free] += 1;
    }
  }
  for (; index < end; index++) features[index] = Math.sqrt(features[index]) / 2;
  return end;
}

/**
 * How many rectangles of this size lie wholly in `cells`.
 * @param {Int32Array} cells
 * @param {number} size
 * @param {number} height
 * @param {number} width
 */
function countRectangles(cells, size, height, width) {
  let total = 0;
  for (let top = 0; top + height <= size; top++) {
    let lefts = cells[top];
    for (let down = 1; down < height; down++) lefts &= cells[top + down];
    for (let across = 1; across < width; across++) lefts &= lefts >> 1;
    total += count(lefts);
  }
  return total;
}
