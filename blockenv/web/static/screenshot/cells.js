// Classifies a board's cells as empty or filled, by clustering their colours.

import { distance, IntegralImage, medianColour } from "./image.js";
import { clamp, cluster, mean, median, quantile, range, rankBy, sum } from "./stats.js";

/**
 * @import { Pixels } from "./api.d.ts"
 * @import { Grid } from "./grid.js"
 * @import { Colour } from "./image.js"
 */

/**
 * @typedef {object} Cell
 * @property {number} row
 * @property {number} col
 * @property {Colour[]} face samples from between its bevel and any icon in its middle
 * @property {Colour} colour the face's median colour
 * @property {Colour} centre
 * @property {Colour[]} lines samples from the grid's lines around it
 * @property {Colour[][]} rings samples from around its margin, going inwards
 */

/** The board is scaled so that a cell is this many pixels wide. */
const PITCH = 48;
/** How far inside a cell's sides the rings lie. */
const INSETS = [0.06, 0.09, 0.11, 0.13, 0.16];

/**
 * Return the colour samples of each cell, in reading order.
 * @type {(pixels: Pixels, grid: Grid) => Cell[]}
 */
export function sampleCells(pixels, grid) {
  const { size } = grid;
  const image = IntegralImage.of(pixels, grid, (size * PITCH) / grid.width);
  return range(size * size).map((index) => {
    const [row, col] = [Math.floor(index / size), index % size];
    /** @type {(x: number, y: number, side: number) => Colour} */
    const at = (x, y, side) => image.colourAt((col + x) * PITCH, ((row + y) * image.height) / size, side);
    /** @type {(inset: number, spacing: number, side: number) => Colour[]} Four samples along each side. */
    const ring = (inset, spacing, side) =>
      range(4)
        .map((step) => 0.5 + (step - 1.5) * spacing)
        .flatMap((along) =>
          [inset, 1 - inset].flatMap((end) => [at(along, end, side), at(end, along, side)]),
        );
    const face = [...ring(0.2, 0.13, 4), ...ring(0.27, 0.13, 4)];
    const [lines, ...rings] = [0.01, ...INSETS].map((inset) => ring(inset, 0.08, 1));
    return { row, col, face, colour: medianColour(face), centre: at(0.5, 0.5, 6), lines, rings };
  });
}

/** Cells closer in colour than this are linked, so that a gradient or a wood grain makes one cluster. */
const LINK_DISTANCE = 13;
/** The most that shading changes an empty cell's colour. */
const MAX_SHADE = 90;

/**
 * Return the cluster of cells that are surely empty.
 * @param {Cell[]} cells
 * @param {number} size
 * @param {Colour[]} pieceColours the colours of the tray's pieces
 */
function findEmptyCells(cells, size, pieceColours) {
  const groups = cluster(cells, (a, b) => distance(a.colour, b.colour) < LINK_DISTANCE);
  const guesses = groups.map((group) => withShadedBoxes(group, groups, size));
  return rankBy(guesses, (guess) => emptiness(guess, size, pieceColours))[0];
}

/** @param {Cell[]} group */
const colourOf = (group) => medianColour(group.map(({ colour }) => colour));

/**
 * Return a cluster. If it lies only in every second box, as on a shaded sudoku board, add the nearest cluster
 * that lies only in the other boxes.
 * @type {(group: Cell[], groups: Cell[][], size: number) => Cell[]}
 */
function withShadedBoxes(group, groups, size) {
  const sides = range(size).filter((side) => size % side === 0);
  const boxes = [[1, 1], ...sides.slice(1).flatMap((high) => sides.slice(1).map((wide) => [high, wide]))];
  const gap = (/** @type {Cell[]} */ other) => distance(colourOf(other), colourOf(group));
  for (const [high, wide] of boxes) {
    const shade = (/** @type {Cell} */ { row, col }) => (Math.floor(row / high) + Math.floor(col / wide)) % 2;
    const elsewhere = (/** @type {Cell} */ cell) => shade(cell) !== shade(group[0]);
    if (group.some(elsewhere)) continue;
    const others = groups.filter((each) => each.every(elsewhere));
    const [other] = rankBy(others, (each) => -gap(each));
    if (other && gap(other) < MAX_SHADE && group.length + other.length >= size) return [...group, ...other];
  }
  return group;
}

/**
 * Return a score for these being the empty cells. Empty cells are in every line, since a full line is
 * cleared, and they are plain, dull, like the grid's lines and unlike the pieces.
 * @type {(guess: Cell[], size: number, pieceColours: Colour[]) => number}
 */
function emptiness(guess, size, pieceColours) {
  const colour = colourOf(guess);
  const fullLines = 2 * size - new Set(guess.flatMap(({ row, col }) => [row, size + col])).size;
  const terms = {
    share: guess.length / size ** 2,
    fullLines: -1.5 * Math.sqrt(fullLines),
    relief: -Math.min(2, median(guess.map(relief)) / 15),
    vividness: -(Math.max(...colour) - Math.min(...colour)) / 80,
    unlikeLines: -distance(medianColour(guess.flatMap(({ lines }) => lines)), colour) / 150,
    likeTray:
      -3 * mean(pieceColours.map((pieceColour) => Math.max(0, 1 - distance(pieceColour, colour) / 50))),
  };
  return sum(Object.values(terms));
}

/**
 * Return how far a cell's bevel or pattern is from its colour.
 * @param {Cell} cell
 */
function relief({ colour, face, rings }) {
  const gaps = [...face, ...rings[2]].map((each) => distance(each, colour));
  return quantile(gaps, 0.85);
}

/**
 * Return each cell's class. A cell outside the empty cluster is filled, unless something is only drawn over
 * it: a glow, a score, a spark or a hint's mark.
 * @param {Cell[]} cells
 * @param {number} size
 * @param {Colour[]} pieceColours the colours of the tray's pieces
 * @returns {{ filled: boolean, doubtful: boolean }[]} for each cell
 */
export function classifyCells(cells, size, pieceColours) {
  const empties = findEmptyCells(cells, size, pieceColours);
  const plain = empties.map(({ colour }) => colour);
  const fromEmpty = (/** @type {Colour} */ colour) =>
    plain.reduce((least, empty) => Math.min(least, distance(colour, empty)), Infinity);
  const others = cells.filter((cell) => !empties.includes(cell));
  const usual = median(others.map(({ colour }) => fromEmpty(colour)));
  const least = clamp(0.3 * usual, 25, 45);

  const unevenness = (/** @type {Cell} */ { colour, face }) =>
    mean(face.map((each) => distance(each, colour)));
  const rough = 1.5 * median(others.map(unevenness));

  /** @type {(colour: Colour) => boolean} */
  const likeTray = (colour) => pieceColours.some((pieceColour) => distance(pieceColour, colour) < 20);

  /** @param {Cell} cell how far inside its sides the empty colour shows all around it, in cells */
  function insetOf({ colour, rings }) {
    const near = Math.min(60, 0.45 * fromEmpty(colour));
    const bareFrom = (/** @type {number} */ first) =>
      mean(rings[0].map((_, at) => Number(rings.slice(first).some((ring) => fromEmpty(ring[at]) < near))));
    return Math.max(0, ...INSETS.filter((_, ring) => bareFrom(ring) > 0.7));
  }
  // Whatever is well inside its cell is a hint's mark, unless all the game's tiles are drawn like that.
  const tileInset = others.some(({ colour }) => likeTray(colour)) ? Math.min(...others.map(insetOf)) : 0;
  const marks = others.filter((cell) => insetOf(cell) > (tileInset ? tileInset + 0.06 : INSETS[0]));

  return cells.map((cell) => {
    const { colour, centre, face, rings } = cell;
    if (empties.includes(cell)) {
      // A tile that is drawn as a small dot leaves the rest of its cell bare.
      return { filled: false, doubtful: likeTray(centre) && fromEmpty(centre) > least };
    }
    const contrast = fromEmpty(colour);
    const bare = mean(face.map((each) => Number(fromEmpty(each) < 0.3 * contrast)));
    const unique =
      !likeTray(colour) && others.every((other) => other === cell || distance(other.colour, colour) > 20);
    const blotchy = unique && unevenness(cell) > Math.max(rough, 0.3 * contrast);
    const faded = blotchy && quantile(rings[2].map(fromEmpty), 0.3) < Math.min(90, 0.45 * usual);
    const overlaid = marks.includes(cell) || bare > 0.3 || faded;
    return {
      filled: contrast > (likeTray(colour) ? 20 : least) && !overlaid,
      doubtful: overlaid || blotchy || bare > 0.15 || Math.abs(Math.log(contrast / least)) < 0.35,
    };
  });
}
