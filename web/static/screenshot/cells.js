// Tells a board's filled cells from its empty ones, without knowing which colour is which.

import { distance, usualColour } from "./colours.js";
import { bestFirst, median, quantile, range } from "./lists.js";
import { judge } from "./judging.js";
import { Picture } from "./picture.js";

/**
 * @import { Colour } from "./colours.js"
 * @import { Grid } from "./grid.js"
 * @import { Pixels } from "./picture.js"
 * @typedef {{ row: number, col: number, colour: Colour, face: Colour[], rings: Colour[][] }} Cell
 */

/** The board is scaled so that a cell is this many pixels wide. */
const PITCH = 48;
/** How far inside a cell's sides its rings of samples lie. */
const INSETS = [0.01, 0.09, 0.11, 0.13, 0.16];
/** Colours this close are the same colour. */
const SAME = 13;
/** The heights and widths of the boxes that games shade in turn. */
const SHADINGS = [
  [3, 3],
  [1, 1],
  [2, 3],
  [3, 2],
  [2, 2],
  [4, 4],
  [5, 5],
  [2, 4],
  [4, 2],
  [2, 5],
  [5, 2],
];

/**
 * The board's rows, and its doubtful cells.
 * @param {Cell[]} cells
 * @param {number} size
 * @param {Colour[]} tints the colours of the tray's pieces
 * @returns {{ board: string[], doubtful: [row: number, col: number][] }}
 */
export function readCells(cells, size, tints) {
  const groups = groupByColour(cells);
  const guesses = groups.map((group) => withShaded(group, groups, size));
  const [empties] = bestFirst(guesses, (guess) => emptiness(guess, cells, size, tints));
  const verdicts = judge(cells, empties, tints);
  return {
    board: range(size).map((row) =>
      range(size)
        .map((col) => (verdicts[row * size + col].filled ? "#" : "."))
        .join(""),
    ),
    doubtful: cells.filter((_, at) => verdicts[at].doubtful).map(({ row, col }) => [row, col]),
  };
}

/** @type {(pixels: Pixels, grid: Grid) => Cell[]} */
export function sampleCells(pixels, grid) {
  const { size } = grid;
  const picture = Picture.of(pixels, grid, (size * PITCH) / grid.width);
  return range(size * size).map((at) => sample(picture, size, Math.floor(at / size), at % size));
}

/** @type {(picture: Picture, size: number, row: number, col: number) => Cell} */
function sample(picture, size, row, col) {
  /** @type {(x: number, y: number, side: number) => Colour} */
  const at = (x, y, side) => picture.colourAt((col + x) * PITCH, ((row + y) * picture.height) / size, side);
  /** @type {(inset: number, side: number) => Colour[]} */
  const ring = (inset, side) =>
    [0, 1, 2, 3]
      .map((step) => 0.5 + (step - 1.5) * (inset < 0.2 ? 0.08 : 0.13))
      .flatMap((along) =>
        [inset, 1 - inset].flatMap((across) => [at(along, across, side), at(across, along, side)]),
      );
  const face = [...ring(0.2, 4), ...ring(0.27, 4)];
  return { row, col, face, colour: usualColour(face), rings: INSETS.map((inset) => ring(inset, 1)) };
}

/**
 * Cells joined by small steps of colour, so that a gradient or a grain makes one group.
 * @param {Cell[]} cells
 */
function groupByColour(cells) {
  /** @type {Cell[][]} */
  let groups = [];
  for (const cell of cells) {
    const near = groups.filter((group) => group.some(({ colour }) => distance(colour, cell.colour) < SAME));
    groups = [...groups.filter((group) => !near.includes(group)), [cell, ...near.flat()]];
  }
  return groups;
}

/** @param {Cell[]} group */
const colourOf = (group) => usualColour(group.map(({ colour }) => colour));

/**
 * A group that keeps to every second box, with the group most like it that keeps to the other boxes.
 * @type {(group: Cell[], groups: Cell[][], size: number) => Cell[]}
 */
function withShaded(group, groups, size) {
  for (const [high, wide] of SHADINGS.filter((box) =>
    box.every((side) => size % side === 0 && side < size),
  )) {
    const shade = (/** @type {Cell} */ { row, col }) => (Math.floor(row / high) + Math.floor(col / wide)) % 2;
    const elsewhere = (/** @type {Cell} */ cell) => shade(cell) !== shade(group[0]);
    if (group.some(elsewhere)) continue;
    const gap = (/** @type {Cell[]} */ other) => distance(colourOf(other), colourOf(group));
    const [other] = bestFirst(
      groups.filter((each) => each.every(elsewhere)),
      (each) => -gap(each),
    );
    if (other && gap(other) < 90 && group.length + other.length >= size) return [...group, ...other];
  }
  return group;
}

/**
 * How likely these are the empty cells. Those are plain, dull, unlike the pieces, and in every line.
 * @type {(guess: Cell[], cells: Cell[], size: number, tints: Colour[]) => number}
 */
function emptiness(guess, cells, size, tints) {
  const colour = colourOf(guess);
  const fullLines = 2 * size - new Set(guess.flatMap(({ row, col }) => [row, size + col])).size;
  const relief = median(
    guess.map((cell) =>
      quantile(
        [...cell.face, ...cell.rings[2]].map((each) => distance(each, cell.colour)),
        0.85,
      ),
    ),
  );
  const likeTray = Math.max(0, ...tints.map((tint) => 1 - distance(tint, colour) / 50));
  const lines = usualColour(guess.flatMap(({ rings }) => rings[0]));
  const vividness = Math.max(...colour) - Math.min(...colour);
  return (
    -1.5 * Math.sqrt(fullLines) -
    Math.min(2, relief / 15) -
    3 * likeTray -
    vividness / 80 -
    distance(lines, colour) / 150 +
    guess.length / cells.length
  );
}
