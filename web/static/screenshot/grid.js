// Finds the board: the square of cells whose sides are edges and whose middles are not.

import { findCombs } from "./combs.js";
import { bestFirst, mean, range, sum } from "./lists.js";
import { Picture } from "./picture.js";

/**
 * @import { Comb } from "./combs.js"
 * @import { Box, Pixels } from "./picture.js"
 * @typedef {Box & { size: number, score: number }} Grid
 */

/** The picture is shrunk to this many pixels for the search. */
const AREA = 550_000;
/** Larger sizes than any game's are looked for too, so that part of a larger board is not taken for a board. */
const [SMALLEST, LARGEST] = [5, 13];
/** How clear a side needs to be to count in full. A faint grid line is then as good as a tile's side. */
const CLEAR = 0.6;

/**
 * The best grids, best first, in the coordinates of the pixels. A perfect grid scores about its size.
 * @param {Pixels} pixels
 * @returns {Grid[]}
 */
export function findGrids(pixels) {
  const scale = Math.min(1.5, Math.sqrt(AREA / (pixels.width * pixels.height)));
  const picture = Picture.of(pixels, { left: 0, top: 0, width: pixels.width, height: pixels.height }, scale);
  const shorter = Math.min(picture.width, picture.height);
  const limits = { pitches: [Math.max(10, shorter / 50), shorter / 4.9], gaps: [5, 11] };
  const [upright, level] = [picture, picture.turned].map((each) => findCombs(each, limits, 40));
  const pairs = upright.flatMap((x) =>
    level.filter((y) => Math.abs(x.pitch / y.pitch - 1) < 0.045).map((y) => [x, y]),
  );
  const grids = bestFirst(pairs, ([x, y]) => x.score / upright[0].score + y.score / level[0].score)
    .slice(0, 30)
    .flatMap(([x, y]) => squaresOn(picture, x, y));
  return bestFirst(grids, ({ score }) => score).map(({ left, top, width, height, ...rest }) => ({
    ...rest,
    left: left / scale,
    top: top / scale,
    width: width / scale,
    height: height / scale,
  }));
}

/**
 * The best square of each size on the lines of two combs.
 * @type {(picture: Picture, x: Comb, y: Comb) => Grid[]}
 */
function squaresOn(picture, x, y) {
  const [xs, ys] = [linesOf(x, picture.width), linesOf(y, picture.height)];
  const [upright, level] = [sidesOn(picture, xs, ys), sidesOn(picture.turned, ys, xs)];
  /** @type {Grid[]} */
  const best = [];
  for (let size = SMALLEST; size <= LARGEST; size++) {
    for (let row = 0; row + size < ys.length; row++) {
      for (let col = 0; col + size < xs.length; col++) {
        const score = scoreOf([...clarityOf(upright, col, row, size), ...clarityOf(level, row, col, size)]);
        if (score <= (best[size]?.score ?? 0)) continue;
        best[size] = {
          left: xs[col],
          top: ys[row],
          width: size * x.pitch,
          height: size * y.pitch,
          size,
          score,
        };
      }
    }
  }
  return best.filter(Boolean);
}

/**
 * A comb's lines and a few more at each end. The outermost may lie just outside a closely cropped picture.
 * @type {(comb: Comb, length: number) => number[]}
 */
function linesOf({ start, pitch, gaps }, length) {
  return range(gaps + 11)
    .map((line) => start + (line - 5) * pitch)
    .filter((at) => at > -0.25 * pitch && at < length + 0.25 * pitch);
}

/**
 * For each upright line, running totals down its cells of how clearly their side is an edge, up to 1.
 * @type {(picture: Picture, xs: number[], ys: number[]) => number[][]}
 */
function sidesOn(picture, xs, ys) {
  const pitch = xs[1] - xs[0];
  const totals = xs.map(() => [0]);
  for (let row = 0; row + 1 < ys.length; row++) {
    const [top, bottom] = [ys[row] + 0.15 * pitch, ys[row + 1] - 0.15 * pitch];
    /** @type {(x: number, reach: number) => number} */
    const edgeNear = (x, reach) => picture.strongestEdge(x - reach * pitch, x + reach * pitch, top, bottom);
    let before = edgeNear(xs[0] - pitch / 2, 0.15);
    xs.forEach((x, line) => {
      const [side, after] = [edgeNear(x, 0.12), edgeNear(x + pitch / 2, 0.15)];
      const middle = (before + after) / 2;
      const cropped = Math.min(x, picture.width - x) < 3;
      totals[line].push(
        totals[line][row] + (cropped ? 0.6 : Math.min(1, (side - middle) / (side + middle + 1.5) / CLEAR)),
      );
      before = after;
    });
  }
  return totals;
}

/**
 * Of the sides of a square that run one way: the mean clarity along each line, and across each band of cells.
 * @type {(totals: number[][], line: number, cell: number, size: number) => number[]}
 */
function clarityOf(totals, line, cell, size) {
  const lines = totals.slice(line, line + size + 1);
  const clarity = lines.map((sides) => (sides[cell + size] - sides[cell]) / size);
  for (let band = cell; band < cell + size; band++) {
    let total = 0;
    for (let inner = 1; inner < size; inner++) total += lines[inner][band + 1] - lines[inner][band];
    clarity.push(total / (size - 1));
  }
  return clarity;
}

/**
 * Each line or band adds to a square's score unless it is much fainter than the rest. So a square gains
 * nothing by spilling over the board's rim, or by cutting its cells in two.
 * @param {number[]} clarities
 */
function scoreOf(clarities) {
  const usual = mean(clarities);
  return usual > 0
    ? Math.sqrt(usual) * sum(clarities.map((each) => Math.min(1, each / (0.6 * usual)) - 0.72))
    : 0;
}
