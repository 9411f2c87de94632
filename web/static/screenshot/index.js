// Reads the board and the tray from a screenshot of a block puzzle. See docs/screenshots.md.

import { aligned } from "./aligning.js";
import { readCells, sampleCells } from "./cells.js";
import { checkSize, decode } from "./decoding.js";
import { findGrids } from "./grid.js";
import { readTray } from "./tray.js";

/**
 * @import { Pixels } from "./picture.js"
 * @typedef {object} Reading
 * @property {number} size the number of cells on a side of the board
 * @property {string[]} board rows of "#" and "."
 * @property {(string | null)[]} tray three pictures such as "##/#.", with null for a used slot
 * @property {[row: number, col: number][]} doubtful cells that the player should check
 * @property {number[]} doubtfulSlots slots that the player should check
 * @typedef {{ sizes?: number[] }} Options `sizes` are the board sizes to consider
 */

const SIZES = [5, 6, 7, 8, 9, 10, 11];

/**
 * The position in a picture's file. Rejects with a RangeError, worded for a player, if the file is not a
 * picture, is over 40 megapixels, or shows no board of these sizes.
 * @param {Blob} blob
 * @param {Options} [options]
 * @returns {Promise<Reading>}
 */
export async function readScreenshot(blob, options) {
  return readPixels(await decode(blob), options);
}

/**
 * The same for RGBA pixels, such as an ImageData. It needs no DOM, so it runs in Node and in workers.
 * @param {Pixels} pixels
 * @param {Options} [options]
 * @returns {Reading}
 */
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
  const grids = Math.min(width, height) < 50 ? [] : findGrids(pixels);
  if (grids.length === 0) {
    throw new RangeError("No board was found in this picture. Use a screenshot that shows the whole board.");
  }
  const found = grids.find(({ size, score }) => sizes.includes(size) && score > grids[0].score - 0.3);
  if (!found)
    throw new RangeError(`The board in this picture looks ${square(grids[0].size)}, not ${spelled(sizes)}.`);
  const grid = aligned(pixels, found);
  const cells = sampleCells(pixels, grid);
  const { tray, doubtfulSlots, tints } = readTray(
    pixels,
    grid,
    cells.map(({ colour }) => colour),
  );
  const { board, doubtful } = readCells(cells, grid.size, tints);
  return { size: grid.size, board, tray, doubtful, doubtfulSlots };
}

/** @param {number} size */
const square = (size) => `${size}×${size}`;

/** @param {number[]} sizes */
function spelled(sizes) {
  const names = SIZES.filter((size) => sizes.includes(size)).map(square);
  if (names.length === SIZES.length) return `${names[0]} to ${names.at(-1)}`;
  return new Intl.ListFormat("en", { type: "disjunction" }).format(names);
}
