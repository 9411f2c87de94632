// Tries every way to cut a box into square cells, and keeps those that could be a piece.

import { distance, usualColour } from "./colours.js";
import { Cut, LARGEST_SIDE, WHOLE } from "./cut.js";
import { likenessToPiece } from "./likeness.js";
import { median, quantile, range } from "./lists.js";

/**
 * @import { Box } from "./boxes.js"
 * @import { Colour } from "./colours.js"
 * @import { Picture } from "./picture.js"
 * @typedef {object} Tiling
 * @property {Cut} cut
 * @property {number[][]} tiles the row and column of each of the cut's cells that is not background
 * @property {Colour} colour the tiles' colour
 * @property {Colour} background
 * @property {number} contrast how far the tiles are from the background's colour
 * @property {number} split how far from it a colour must be to be a tile's
 * @property {number} clutter how far from it the box's surroundings are
 * @property {number} skew how far from square the cells are
 * @typedef {Box & Tiling & { piece: string, pitch: number, score: number }} Shape
 */

/** The least distance between a tile's colour and the background's. */
const VISIBLE = 10;

/**
 * The pieces that a box could hold.
 * @param {Picture} picture
 * @param {Box} box
 * @param {number[]} pitches the least and the most that a tile may measure
 * @param {Colour[]} palette the colours of the board's cells
 * @returns {Shape[]}
 */
export function shapesIn(picture, box, [finest, widest], palette) {
  const around = surroundings(picture, box);
  const background = usualColour(around);
  const contrastOf = (/** @type {Colour} */ colour) => distance(colour, background);
  const clutter = quantile(around.map(contrastOf), 0.7);
  return range(LARGEST_SIDE ** 2).flatMap((index) => {
    const [rows, cols] = [1 + Math.floor(index / LARGEST_SIDE), 1 + (index % LARGEST_SIDE)];
    const pitch = (box.width + box.height) / (rows + cols);
    const skew = Math.abs(Math.log(box.width / cols / (box.height / rows)));
    if (pitch < finest || pitch > widest || skew > 0.28) return [];
    const cut = new Cut(picture, box, rows, cols);
    const faces = cut.cells.map((cell) => cut.face(cell));
    const contrasts = faces.map((face) => median(face.map(contrastOf)));
    const split = Math.min(0.42 * Math.max(...contrasts), 45 + 2 * clutter);
    const isTile = (/** @type {unknown} */ _, /** @type {number} */ at) => contrasts[at] > split;
    const [tiles, contrast] = [cut.cells.filter(isTile), median(contrasts.filter(isTile))];
    if (!(contrast > VISIBLE) || clutter > 0.6 * contrast || !spans(tiles, rows, cols)) return [];
    const colour = usualColour(faces.filter(isTile).flat());
    const tiling = { cut, tiles, colour, background, contrast, split, clutter, skew };
    return [{ ...tiling, ...cut.outline(tiles), pitch, score: likenessToPiece(tiling, palette) }];
  });
}

/**
 * Colours from just outside a box.
 * @type {(picture: Picture, box: Box) => Colour[]}
 */
function surroundings(picture, { left, top, width, height }) {
  return WHOLE.flatMap((share) => [
    picture.colourAt(left + share * width, top - 4, 2),
    picture.colourAt(left + share * width, top + height + 4, 2),
    picture.colourAt(left - 4, top + share * height, 2),
    picture.colourAt(left + width + 4, top + share * height, 2),
  ]);
}

/**
 * Whether tiles lie in every row and every column.
 * @type {(tiles: number[][], rows: number, cols: number) => boolean}
 */
const spans = (tiles, rows, cols) =>
  new Set(tiles.map(([row]) => row)).size === rows && new Set(tiles.map(([, col]) => col)).size === cols;
