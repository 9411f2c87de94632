// Samples the colours of a board's cells.

import { usualColour } from "./colours.js";
import { range } from "./lists.js";
import { Picture } from "./picture.js";

/**
 * @import { Colour } from "./colours.js"
 * @import { Grid } from "./grid.js"
 * @import { Pixels } from "./picture.js"
 * @typedef {object} Cell
 * @property {number} row
 * @property {number} col
 * @property {Colour[]} face samples from between its bevel and any icon in its middle
 * @property {Colour} colour the face's usual colour
 * @property {Colour[]} lines samples from the grid's lines around it
 * @property {Colour[][]} rings samples from around its margin, going inwards
 */

/** The board is scaled so that a cell is this many pixels wide. */
const PITCH = 48;
/** How far inside a cell's sides the rings lie. */
const INSETS = [0.09, 0.11, 0.13, 0.16];

/**
 * The cells in reading order.
 * @type {(pixels: Pixels, grid: Grid) => Cell[]}
 */
export function sampleCells(pixels, grid) {
  const { size } = grid;
  const picture = Picture.of(pixels, grid, (size * PITCH) / grid.width);
  return range(size * size).map((index) => {
    const [row, col] = [Math.floor(index / size), index % size];
    /** @type {(x: number, y: number, side: number) => Colour} */
    const at = (x, y, side) => picture.colourAt((col + x) * PITCH, ((row + y) * picture.height) / size, side);
    /** @type {(inset: number, spacing: number, side: number) => Colour[]} Four samples along each side. */
    const ring = (inset, spacing, side) =>
      range(4)
        .map((step) => 0.5 + (step - 1.5) * spacing)
        .flatMap((along) =>
          [inset, 1 - inset].flatMap((end) => [at(along, end, side), at(end, along, side)]),
        );
    const face = [...ring(0.2, 0.13, 4), ...ring(0.27, 0.13, 4)];
    const [lines, ...rings] = [0.01, ...INSETS].map((inset) => ring(inset, 0.08, 1));
    return { row, col, face, colour: usualColour(face), lines, rings };
  });
}
