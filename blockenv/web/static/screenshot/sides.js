// How clearly the sides of a grid's cells are edges. A side is compared with the middles of the cells that
// it parts, so a faint line on a plain board is as clear as a bold one on wood.

import { clamp } from "./picture.js";

/**
 * @import { Picture } from "./picture.js"
 * @typedef {{ inner: number[], rim: number[] }} Line running totals of its sides' clarity, if the line lies
 *   inside the board and if it is the board's rim, beyond which there may be anything
 */

/** The clarity of a side that lies where the picture ends. */
const CROPPED = 0.6;

/**
 * The upright lines of a grid.
 * @type {(picture: Picture, xs: number[], ys: number[]) => Line[]}
 */
export function sidesOn(picture, xs, ys) {
  const pitch = xs[1] - xs[0];
  const lines = xs.map(() => ({ inner: [0], rim: [0] }));
  for (let row = 0; row + 1 < ys.length; row++) {
    const [top, bottom] = [ys[row] + 0.15 * pitch, ys[row + 1] - 0.15 * pitch];
    /** @type {(x: number, reach: number) => number} */
    const edgeNear = (x, reach) => picture.strongestEdge(x - reach * pitch, x + reach * pitch, top, bottom);
    let before = edgeNear(xs[0] - pitch / 2, 0.2);
    xs.forEach((x, at) => {
      const { inner, rim } = lines[at];
      const [side, after] = [edgeNear(x, 0.12), edgeNear(x + pitch / 2, 0.2)];
      const cropped = Math.min(x, picture.width - x) < 3;
      inner.push(inner[row] + clarity(side, (before + after) / 2));
      rim.push(rim[row] + (cropped ? CROPPED : clarity(side, Math.min(before, after))));
      before = after;
    });
  }
  return lines;
}

/** @type {(side: number, middle: number) => number} */
const clarity = (side, middle) => clamp((side - middle) / (0.6 * (side + middle) + 1), -0.3, 1);

/**
 * For the upright sides of a square: the mean clarity along each line, and across each band of cells.
 * @type {(lines: Line[], col: number, row: number, size: number) => number[]}
 */
export function clarityOf(lines, col, row, size) {
  const means = [];
  for (let at = 0; at <= size; at++) {
    const totals = at % size ? lines[col + at].inner : lines[col + at].rim;
    means.push((totals[row + size] - totals[row]) / size);
  }
  for (let band = row; band < row + size; band++) {
    let total = 0;
    for (let at = col + 1; at < col + size; at++) total += lines[at].inner[band + 1] - lines[at].inner[band];
    means.push(total / (size - 1));
  }
  return means;
}
