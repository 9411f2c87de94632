// Tries every way to cut a box into square cells, and scores how much each looks like a piece.

import { distance, usualColour } from "./colours.js";
import { Cut, FACE, LARGEST_SIDE, WHOLE, has } from "./cut.js";
import { clamp } from "./picture.js";
import { mean, median, quantile, range } from "./lists.js";

/**
 * @import { Colour } from "./colours.js"
 * @import { Box, Picture } from "./picture.js"
 * @typedef {Box & { piece: string, pitch: number, score: number } & Tiling} Shape
 * @typedef {{ cut: Cut, tiles: number[][], colour: Colour, background: Colour, contrast: number }} Tiling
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
  const clutter = quantile(
    around.map((colour) => distance(colour, background)),
    0.7,
  );
  return range(LARGEST_SIDE ** 2).flatMap((index) => {
    const [rows, cols] = [1 + Math.floor(index / LARGEST_SIDE), 1 + (index % LARGEST_SIDE)];
    const pitch = (box.width + box.height) / (rows + cols);
    const skew = Math.abs(Math.log(box.width / cols / (box.height / rows)));
    if (pitch < finest || pitch > widest || skew > 0.28) return [];
    const cut = new Cut(picture, box, rows, cols);
    const faces = cut.cells.map((cell) => cut.samples(cell, FACE));
    const contrasts = faces.map((face) => median(face.map((colour) => distance(colour, background))));
    const split = 0.42 * Math.max(...contrasts);
    const tiles = cut.cells.filter((_, at) => contrasts[at] > split);
    const contrast = median(contrasts.filter((each) => each > split));
    if (!(contrast > VISIBLE) || clutter > 0.6 * contrast || !spans(tiles, rows, cols)) return [];

    const strays = faces.map((face, at) =>
      mean(
        face.map((colour) =>
          Number(distance(colour, background) > 0.42 * contrast !== contrasts[at] > split),
        ),
      ),
    );
    const tileFaces = faces.filter((_, at) => contrasts[at] > split);
    const colour = usualColour(tileFaces.flat());
    const motley = mean(tileFaces.map((face) => distance(usualColour(face), colour))) / contrast;
    const { outline, seams } = sidesOf(cut, tiles, contrast);
    const repeats = likeness(
      tiles.map((cell) => cut.samples(cell, WHOLE)),
      contrast,
    );
    const stray = mean(strays) + Math.max(...strays) / 2;
    // Buttons and empty slots are plain rectangles, and slots are faint too.
    const tiled = clamp((repeats - 0.35) / 0.4, 0, 1);
    const familiar = palette.some((each) => distance(each, colour) < 0.15 * contrast);
    const slab = tiles.length === rows * cols ? 1 - tiled : 0;
    const faintness = Math.max(0, Math.log(80 / contrast));
    const score =
      2 * outline +
      0.5 * seams +
      tiled +
      0.3 * repeats +
      0.3 * Number(familiar) -
      0.25 * Math.max(0, tiles.length - 9) -
      slab * ((familiar || tiles.length === 1 ? 0.2 : 1) + 1.5 * faintness) -
      1.5 * stray -
      2 * motley -
      2 * skew -
      (2 * clutter) / contrast;
    return [{ ...cut.outline(tiles), pitch, score, cut, tiles, colour, background, contrast }];
  });
}

/**
 * From 0 to 1: how sharp a piece's outline is, and how clearly its tiles are parted.
 * @type {(cut: Cut, tiles: number[][], contrast: number) => { outline: number, seams: number }}
 */
function sidesOf(cut, tiles, contrast) {
  /** @type {number[][]} */
  const [outer, inner] = [[], []];
  for (const cell of tiles) {
    for (const level of [false, true]) {
      const middle = cut.edge(cell, level, 0);
      for (const way of [-1, 1]) {
        const side = cut.edge(cell, level, way / 2);
        const shared = level ? has(tiles, cell[0] + way, cell[1]) : has(tiles, cell[0], cell[1] + way);
        if (shared) inner.push((side - middle) / (side + middle + 0.1 * contrast));
        else outer.push(Math.min(1, Math.max(0, side - middle / 2) / (0.45 * contrast)));
      }
    }
  }
  return { outline: (mean(outer) + quantile(outer, 0.1)) / 2, seams: mean(inner) };
}

/**
 * From -1 to 1: how much of the pattern on each tile is on the next one too. Plain tiles give 0.
 * @type {(tiles: Colour[][], contrast: number) => number}
 */
function likeness(tiles, contrast) {
  const patterns = tiles.map((samples) => {
    const lights = samples.map(([red, green, blue]) => red + green + blue);
    const usual = mean(lights);
    return lights.map((light) => light - usual);
  });
  return mean(
    patterns.slice(1).map((pattern, before) => {
      const other = patterns[before];
      const power = mean(pattern.map((value, at) => value ** 2 + other[at] ** 2)) / 2;
      return mean(pattern.map((value, at) => value * other[at])) / (power + (0.08 * contrast) ** 2);
    }),
  );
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
