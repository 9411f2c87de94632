// Finds the board: the square of cells whose sides are edges and whose middles are not.

import { distance } from "./colours.js";
import { findCombs } from "./combs.js";
import { bestFirst, mean, range, sum } from "./lists.js";
import { Picture } from "./picture.js";
import { clarityOf, sidesOn } from "./sides.js";

/**
 * @import { Box } from "./boxes.js"
 * @import { Comb } from "./combs.js"
 * @import { Pixels } from "./picture.js"
 * @typedef {Box & { size: number, score: number }} Grid
 */

/** The picture is shrunk to this many pixels for the search. */
const AREA = 550_000;
/** Larger sizes than any game's are looked for too, so that part of a large board is not taken for a board. */
const [SMALLEST, LARGEST] = [5, 13];
/** The least score of a board, for each cell on its side. A perfect one has a little over 1. */
const CREDIBLE = 0.48;

/**
 * The credible grids, best first, in the coordinates of the pixels.
 * @param {Pixels} pixels
 * @returns {Grid[]}
 */
export function findGrids(pixels) {
  const scale = Math.min(1.5, Math.sqrt(AREA / (pixels.width * pixels.height)));
  const picture = Picture.of(pixels, { left: 0, top: 0, width: pixels.width, height: pixels.height }, scale);
  const shorter = Math.min(picture.width, picture.height);
  const pitches = [Math.max(10, shorter / 50), shorter / (SMALLEST - 0.1)];
  const [upright, level] = [picture, picture.turned].map((view) => findCombs(view, pitches));
  const pairs = upright.flatMap((x) =>
    level.filter((y) => Math.abs(x.pitch / y.pitch - 1) < 0.045).map((y) => [x, y]),
  );
  const squares = bestFirst(pairs, ([x, y]) => x.score / upright[0].score + y.score / level[0].score)
    .slice(0, 24)
    .flatMap(([x, y]) => squaresOn(picture, x, y));
  const grids = squares.map((square) => ({
    size: square.size,
    score: square.score - Math.min(1.5, leakage(picture, square)),
    left: square.left / scale,
    top: square.top / scale,
    width: square.width / scale,
    height: square.height / scale,
  }));
  return bestFirst(grids, ({ score }) => score).filter(({ score, size }) => score > CREDIBLE * size);
}

/**
 * The best few squares on the lines of two combs.
 * @type {(picture: Picture, x: Comb, y: Comb) => Grid[]}
 */
function squaresOn(picture, x, y) {
  const [xs, ys] = [linesOf(x, picture.width), linesOf(y, picture.height)];
  const [upright, level] = [sidesOn(picture, xs, ys), sidesOn(picture.turned, ys, xs)];
  const squares = [];
  for (let size = SMALLEST; size <= LARGEST; size++) {
    const [width, height] = [size * x.pitch, size * y.pitch];
    for (let row = 0; row + size < ys.length; row++) {
      for (let col = 0; col + size < xs.length; col++) {
        const score = scoreOf(clarityOf(upright, col, row, size).concat(clarityOf(level, row, col, size)));
        if (score > CREDIBLE * size)
          squares.push({ left: xs[col], top: ys[row], width, height, size, score });
      }
    }
  }
  return bestFirst(squares, ({ score }) => score).slice(0, 16);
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
 * Each line or band adds to a square's score unless it is much fainter than the rest. So a square gains
 * nothing by spilling over the board's rim, or by cutting its cells in two.
 * @param {number[]} clarities
 */
function scoreOf(clarities) {
  const usual = mean(clarities);
  if (usual < 0.1) return 0;
  return Math.sqrt(usual) * sum(clarities.map((clarity) => Math.min(1, clarity / (0.6 * usual)) - 0.72));
}

/**
 * Up to 1 for each side of a square beyond which its own colours go on. They do if it leaves out part of the
 * board, or takes in part of the page.
 * @type {(picture: Picture, square: Grid) => number}
 */
function leakage(picture, { left, top, width, height, size }) {
  /** @type {(row: number, col: number) => number[]} */
  const colourAt = (row, col) =>
    picture.colourAt(
      left + ((col + 0.5) * width) / size,
      top + ((row + 0.5) * height) / size,
      width / size / 4,
    );
  const inside = range(size * size).map((at) => colourAt(Math.floor(at / size), at % size));
  const beyond = range(size).flatMap((at) =>
    [-0.85, size - 0.15].flatMap((line) => [colourAt(line, at), colourAt(at, line)]),
  );
  return beyond.filter((colour) => inside.some((other) => distance(colour, other) < 14)).length / size;
}
