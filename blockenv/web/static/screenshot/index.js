// Reads the board and the tray from a screenshot of a block puzzle. `api.d.ts` describes the interface.

import { classifyCells, sampleCells } from "./cells.js";
import { boundingBox } from "./components.js";
import { findGrids, isCutOff, refineGrid } from "./grid.js";
import { clamp, range } from "./stats.js";
import { readTray } from "./tray.js";

/** @import * as api from "./api.d.ts" */

const SIZES = [5, 6, 7, 8, 9, 10, 11];
const TRAY_SIZES = [1, 2, 3, 4];
const MAX_PIXELS = 40_000_000;
/** A larger picture is shrunk to this many pixels as it is drawn: phones refuse a very large canvas. */
const MAX_CANVAS_PIXELS = 4_000_000;

/** @type {typeof api.readScreenshot} */
export async function readScreenshot(blob, options) {
  const image = await openImage(blob);
  checkSize(image);
  const scale = Math.min(1, Math.sqrt(MAX_CANVAS_PIXELS / (image.width * image.height)));
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale) || 1);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.imageSmoothingQuality = "medium";
  context.drawImage(image, 0, 0, width, height);
  return readPixels(context.getImageData(0, 0, width, height), options);
}

/** @type {typeof api.readPixels} */
export function readPixels(source, { sizes = SIZES, traySize = 3 } = {}) {
  checkSize(source);
  const { width, height, data } = source;
  if (data?.length !== 4 * width * height) {
    throw new TypeError(
      `${width}×${height} pixels need ${4 * width * height} bytes of RGBA, not ${data?.length}`,
    );
  }
  if (!sizes.length || !sizes.every((size) => SIZES.includes(size))) {
    throw new TypeError(`sizes must list whole numbers from 5 to 11, not [${sizes}]`);
  }
  if (!TRAY_SIZES.includes(traySize)) throw new TypeError(`traySize must be 1 to 4, not ${traySize}`);

  const pixels = flattenAlpha(source);
  const grid = findBoard(pixels, sizes);
  const { size } = grid;
  const cells = sampleCells(pixels, grid);
  const palette = cells.map(({ colour }) => colour);
  const { pieces, ...tray } = readTray(pixels, grid, palette, traySize);
  const pieceColours = pieces.map(({ colour }) => colour);
  const classes = classifyCells(cells, size, pieceColours);
  const marks = classes.map(({ filled }) => (filled ? "#" : ".")).join("");
  return {
    size,
    board: range(size).map((row) => marks.slice(row * size, (row + 1) * size)),
    doubtful: cells.filter((_, at) => classes[at].doubtful).map(({ row, col }) => [row, col]),
    ...tray,
    bounds: asFractions(boundingBox([grid, ...pieces]), pixels),
  };
}

/**
 * Return a file's picture. An image element is tried first, because it knows its size before it decodes
 * anything, so a huge picture is refused at once. A Content-Security-Policy can forbid it, but not a bitmap.
 * @param {Blob} blob
 * @returns {Promise<HTMLImageElement | ImageBitmap>}
 */
async function openImage(blob) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  try {
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
    return image;
  } catch {
    return await createImageBitmap(blob).catch(() => {
      throw new RangeError("This file is not a picture that the browser can open. Use a PNG or a JPEG.");
    });
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** @param {{ width: number, height: number }} picture */
function checkSize({ width, height }) {
  if (width * height > MAX_PIXELS) {
    throw new RangeError(
      `This picture is ${width}×${height}, which is over ${MAX_PIXELS / 1e6} megapixels. Use a smaller one.`,
    );
  }
}

/**
 * Return the pixels composited over a backdrop. The page behind a transparent canvas is unknown, so the
 * backdrop is dark if the translucent pixels are light, and light otherwise.
 * @type {(pixels: api.Pixels) => api.Pixels}
 */
function flattenAlpha(pixels) {
  const { width, height, data } = pixels;
  let [isOpaque, lightness] = [true, 0];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] === 255) continue;
    isOpaque = false;
    if (data[at + 3] > 0) lightness += data[at] + data[at + 1] + data[at + 2] - 3 * 128;
  }
  if (isOpaque) return pixels;
  const backdrop = lightness > 0 ? 24 : 232;
  const flat = new Uint8ClampedArray(data.length);
  for (let at = 0; at < data.length; at++) flat[at] = backdrop + ((data[at] - backdrop) * data[at | 3]) / 255;
  return { width, height, data: flat };
}

/**
 * Return the best grid, or one of these sizes that is nearly as good. Throws a RangeError if there is none.
 * @param {api.Pixels} pixels
 * @param {number[]} sizes
 */
function findBoard(pixels, sizes) {
  const grids = Math.min(pixels.width, pixels.height) < 50 ? [] : findGrids(pixels);
  const remedy = "Use a screenshot that shows the whole board.";
  if (grids.length === 0) throw new RangeError(`No board was found in this picture. ${remedy}`);
  const wanted = grids.find(({ size, score }) => sizes.includes(size) && score > grids[0].score - 0.3);
  const grid = refineGrid(pixels, wanted ?? grids[0]);
  if (isCutOff(pixels, grid)) throw new RangeError(`The board is cut off in this picture. ${remedy}`);
  if (wanted) return grid;
  throw new RangeError(`The board in this picture looks ${grid.size}×${grid.size}, not ${listSizes(sizes)}.`);
}

/** @param {number[]} sizes */
function listSizes(sizes) {
  const names = SIZES.filter((size) => sizes.includes(size)).map((size) => `${size}×${size}`);
  if (names.length === SIZES.length) return `${names[0]} to ${names.at(-1)}`;
  return new Intl.ListFormat("en", { type: "disjunction" }).format(names);
}

/** @type {(box: import("./image.js").Box, pixels: api.Pixels) => api.Reading["bounds"]} */
function asFractions(box, { width, height }) {
  const [left, right] = [box.left, box.left + box.width].map((x) => clamp(x / width, 0, 1));
  const [top, bottom] = [box.top, box.top + box.height].map((y) => clamp(y / height, 0, 1));
  return { left, top, width: right - left, height: bottom - top };
}
