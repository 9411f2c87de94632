// Reads the board and the tray from a screenshot of a block puzzle. See docs/screenshots.md.

import { aligned } from "./aligning.js";
import { sampleCells } from "./cells.js";
import { checkSize, decode } from "./decoding.js";
import { findEmpties } from "./empties.js";
import { findGrids } from "./grid.js";
import { judge } from "./judging.js";
import { range } from "./lists.js";
import { readTray } from "./tray.js";

/**
 * @import * as api from "./api.d.ts"
 * @typedef {api.Reading} Reading
 */

const SIZES = [5, 6, 7, 8, 9, 10, 11];

/** @type {typeof api.readScreenshot} */
export async function readScreenshot(blob, options) {
  return readPixels(await decode(blob), options);
}

/** @type {typeof api.readPixels} */
export function readPixels(pixels, { sizes = SIZES } = {}) {
  checkSize(pixels);
  const { width, height, data } = pixels;
  if (data?.length !== 4 * width * height) {
    throw new TypeError(
      `${width}×${height} pixels need ${4 * width * height} bytes of RGBA, not ${data?.length}`,
    );
  }
  if (!sizes.length || !sizes.every((size) => SIZES.includes(size))) {
    throw new TypeError(`sizes must list whole numbers from 5 to 11, not [${sizes}]`);
  }
  const grid = aligned(pixels, chooseGrid(pixels, sizes));
  const { size } = grid;
  const cells = sampleCells(pixels, grid);
  const palette = cells.map(({ colour }) => colour);
  const { tray, doubtfulSlots, tints } = readTray(pixels, grid, palette);
  const verdicts = judge(cells, findEmpties(cells, size, tints), tints);
  const marks = verdicts.map(({ filled }) => (filled ? "#" : ".")).join("");
  return {
    size,
    board: range(size).map((row) => marks.slice(row * size, (row + 1) * size)),
    tray,
    doubtful: cells.filter((_, at) => verdicts[at].doubtful).map(({ row, col }) => [row, col]),
    doubtfulSlots,
  };
}

/**
 * The best grid, or one of these sizes that is nearly as good.
 * @param {api.Pixels} pixels
 * @param {number[]} sizes
 */
function chooseGrid(pixels, sizes) {
  const grids = Math.min(pixels.width, pixels.height) < 50 ? [] : findGrids(pixels);
  if (grids.length === 0) {
    throw new RangeError("No board was found in this picture. Use a screenshot that shows the whole board.");
  }
  const found = grids.find(({ size, score }) => sizes.includes(size) && score > grids[0].score - 0.3);
  if (found) return found;
  throw new RangeError(`The board in this picture looks ${square(grids[0].size)}, not ${spelled(sizes)}.`);
}

/** @param {number} size */
const square = (size) => `${size}×${size}`;

/** @param {number[]} sizes */
function spelled(sizes) {
  const names = SIZES.filter((size) => sizes.includes(size)).map(square);
  if (names.length === SIZES.length) return `${names[0]} to ${names.at(-1)}`;
  return new Intl.ListFormat("en", { type: "disjunction" }).format(names);
}
