// Finds pieces. Each proposed box is divided into square cells in every possible way, and each such tiling is
// scored for how much it looks like a piece, and not a button, a slot or an advert.

import { isInside, proposeBoxes, separation } from "./components.js";
import { distance, medianColour } from "./image.js";
import { clamp, mean, median, quantile, range, rankBy, sum } from "./stats.js";

/** @import { Box, Colour, IntegralImage } from "./image.js" */

/**
 * @typedef {object} Tiling
 * @property {Subgrid} subgrid
 * @property {number[][]} tiles the row and column of each of the subgrid's cells that is not background
 * @property {Colour} colour the tiles' colour
 * @property {Colour} background
 * @property {number} contrast how far the tiles are from the background's colour
 * @property {number} threshold how far from it a colour must be to count as a tile's
 * @property {number} clutter how far from it the box's surroundings are
 * @property {number} skew how far from square the cells are
 * @typedef {Box & Tiling & { piece: string, pitch: number, score: number, crowded?: boolean }} Shape it is
 *   crowded if something solid touches it that is not like its tiles, so that it may be only part of a piece
 */

/** The least distance between a tile's colour and the background's. */
const MIN_CONTRAST = 10;
const MIN_SCORE = -0.4;

/**
 * Return the likeliest pieces in an image, best first, after non-maximum suppression.
 * @param {IntegralImage} image
 * @param {number} usual the expected side of a tile, in pixels
 * @param {number} cell the side of a board's cell, in pixels
 * @param {Colour[]} palette the colours of the board's cells
 * @returns {Shape[]}
 */
export function findPieces(image, usual, cell, palette) {
  const shapesOf = (/** @type {Box[]} */ boxes) =>
    boxes
      .flatMap((box) => shapesInBox(image, box, [0.42 * usual, 1.15 * cell], palette))
      .filter(({ score }) => score > MIN_SCORE)
      .flatMap(growShape);
  const first = shapesOf(proposeBoxes(image));
  const outgrown = first.filter((shape) => !isInside(shape, shape.subgrid.box));
  const shapes = [...first, ...shapesOf(outgrown)].map((shape) => ({
    ...shape,
    score:
      shape.score +
      0.25 * Math.log(Math.min(shape.tiles.length, 5)) -
      1.2 * Math.log(shape.pitch / usual) ** 2,
  }));
  /** @type {Shape[]} */
  const kept = [];
  for (const shape of rankBy(shapes, ({ score }) => score)) {
    if (shape.score < MIN_SCORE || kept.some((better) => covers(better, shape))) continue;
    if (!shapes.some((whole) => whole.score > shape.score - 0.45 && continues(whole, shape)))
      kept.push(shape);
  }
  return kept.slice(0, 24);
}

/**
 * Return whether a shape is another one again, or a small part of it.
 * @type {(better: Shape, shape: Shape) => boolean}
 */
const covers = (better, shape) =>
  (better.piece === shape.piece &&
    separation(better, shape) < 0 &&
    Math.abs(better.pitch / shape.pitch - 1) < 0.2) ||
  (isInside(shape, better) && better.width * better.height > 1.7 * shape.width * shape.height);

/**
 * Return whether a shape is another with more tiles of the same size.
 * @type {(whole: Shape, part: Shape) => boolean}
 */
const continues = (whole, part) =>
  whole.tiles.length > part.tiles.length &&
  Math.abs(whole.pitch / part.pitch - 1) < 0.12 &&
  isInside(part, whole, 0.3 * part.pitch);

/**
 * Return every piece that a box could hold, with its score.
 * @param {IntegralImage} image
 * @param {Box} box
 * @param {number[]} pitches the least and the most that a tile may measure
 * @param {Colour[]} palette the colours of the board's cells
 * @returns {Shape[]}
 */
function shapesInBox(image, box, [minPitch, maxPitch], palette) {
  const around = surroundings(image, box);
  const background = medianColour(around);
  const contrastOf = (/** @type {Colour} */ colour) => distance(colour, background);
  const clutter = quantile(around.map(contrastOf), 0.7);
  return range(LARGEST_SIDE ** 2).flatMap((index) => {
    const [rows, cols] = [1 + Math.floor(index / LARGEST_SIDE), 1 + (index % LARGEST_SIDE)];
    const pitch = (box.width + box.height) / (rows + cols);
    const skew = Math.abs(Math.log(box.width / cols / (box.height / rows)));
    if (pitch < minPitch || pitch > maxPitch || skew > 0.28) return [];
    const subgrid = new Subgrid(image, box, rows, cols);
    const faces = subgrid.cells.map((cell) => subgrid.face(cell));
    const contrasts = faces.map((face) => median(face.map(contrastOf)));
    const threshold = Math.min(0.42 * Math.max(...contrasts), 45 + 2 * clutter);
    const isTile = (/** @type {unknown} */ _, /** @type {number} */ at) => contrasts[at] > threshold;
    const [tiles, contrast] = [subgrid.cells.filter(isTile), median(contrasts.filter(isTile))];
    if (!(contrast > MIN_CONTRAST) || clutter > 0.6 * contrast || !spans(tiles, rows, cols)) return [];
    const colour = medianColour(faces.filter(isTile).flat());
    const tiling = { subgrid, tiles, colour, background, contrast, threshold, clutter, skew };
    return [{ ...tiling, ...subgrid.outline(tiles), pitch, score: scoreTiling(tiling, palette) }];
  });
}

/**
 * Return colours from just outside a box.
 * @type {(image: IntegralImage, box: Box) => Colour[]}
 */
function surroundings(image, { left, top, width, height }) {
  return WHOLE.flatMap((share) => [
    image.colourAt(left + share * width, top - 4, 2),
    image.colourAt(left + share * width, top + height + 4, 2),
    image.colourAt(left - 4, top + share * height, 2),
    image.colourAt(left + width + 4, top + share * height, 2),
  ]);
}

/**
 * Return whether tiles lie in every row and every column.
 * @type {(tiles: number[][], rows: number, cols: number) => boolean}
 */
const spans = (tiles, rows, cols) =>
  new Set(tiles.map(([row]) => row)).size === rows && new Set(tiles.map(([, col]) => col)).size === cols;

/** A piece is at most this many cells on a side. */
const LARGEST_SIDE = 5;
/** Where a cell is sampled, along each axis: away from its sides, and all over. */
const FACE = [0.22, 0.4, 0.6, 0.78];
const WHOLE = range(8).map((step) => (step + 0.5) / 8);

/** A box divided into cells. */
class Subgrid {
  /** @type {Map<number[], Colour[]>} */
  #faces = new Map();

  /**
   * @param {IntegralImage} image
   * @param {Box} box
   * @param {number} rows
   * @param {number} cols
   */
  constructor(image, box, rows, cols) {
    this.image = image;
    this.box = box;
    this.wide = box.width / cols;
    this.high = box.height / rows;
    this.cells = range(rows * cols).map((at) => [Math.floor(at / cols), at % cols]);
  }

  /** @type {(cell: number[], places: number[]) => Colour[]} */
  samples([row, col], places) {
    const { image, box, wide, high } = this;
    const colours = [];
    for (const y of places) {
      for (const x of places) {
        colours.push(image.colourAt(box.left + (col + x) * wide, box.top + (row + y) * high, wide / 7));
      }
    }
    return colours;
  }

  /** @param {number[]} cell */
  face(cell) {
    const face = this.#faces.get(cell) ?? this.samples(cell, FACE);
    this.#faces.set(cell, face);
    return face;
  }

  /**
   * Return the strongest edge near a line through a cell, `offset` cells from its middle.
   * @type {(cell: number[], horizontal: boolean, offset: number) => number}
   */
  edge([row, col], horizontal, offset) {
    const { image, box, wide, high } = this;
    const [x, y] = [box.left + (col + 0.5) * wide, box.top + (row + 0.5) * high];
    const [view, at, along] = horizontal
      ? [image.transposed, y + offset * high, x]
      : [image, x + offset * wide, y];
    return view.strongestEdge(at - 0.13 * wide, at + 0.13 * wide, along - 0.3 * wide, along + 0.3 * wide);
  }

  /**
   * Return the box around some cells, which may lie outside this one, and their picture, such as "##/#.".
   * @param {number[][]} cells
   * @returns {Box & { piece: string }}
   */
  outline(cells) {
    const [top, left] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
    const [rows, cols] = [top, left].map(
      (first, axis) => 1 + Math.max(...cells.map((cell) => cell[axis])) - first,
    );
    const { box, wide, high } = this;
    const piece = range(rows)
      .map((row) =>
        range(cols)
          .map((col) => (has(cells, top + row, left + col) ? "#" : "."))
          .join(""),
      )
      .join("/");
    return {
      left: box.left + left * wide,
      top: box.top + top * high,
      width: cols * wide,
      height: rows * high,
      piece,
    };
  }
}

/** @type {(tiles: number[][], row: number, col: number) => boolean} */
const has = (tiles, row, col) => tiles.some((tile) => tile[0] === row && tile[1] === col);

/**
 * Return a score of about 3 for a clear piece, and 0 or less for what is surely none.
 * @param {Tiling} tiling
 * @param {Colour[]} palette the colours of the board's cells
 */
function scoreTiling(tiling, palette) {
  const { subgrid, tiles, colour, contrast, clutter, skew } = tiling;
  const { outline, seams } = edgeScores(tiling);
  const repeats = tileCorrelation(tiling);
  const patterned = clamp((repeats - 0.35) / 0.4, 0, 1);
  const onBoard = palette.some((each) => distance(each, colour) < Math.min(25, 0.15 * contrast));
  // Buttons and empty slots are plain rectangles, and slots are faint too.
  const plainRectangle = tiles.length === subgrid.cells.length ? 1 - patterned : 0;
  const faintness = Math.max(0, Math.log(80 / contrast));
  const colourSpread =
    mean(tiles.map((tile) => distance(medianColour(subgrid.face(tile)), colour))) / contrast;
  const terms = {
    outline: 2 * outline,
    seams: 0.5 * seams,
    repeats: patterned + 0.3 * repeats,
    onBoard: onBoard ? 0.3 : 0,
    plainRectangle: -plainRectangle * ((tiles.length === 1 ? 0.2 : onBoard ? 0.5 : 1) + 1.5 * faintness),
    tooMany: -0.25 * Math.max(0, tiles.length - 9),
    impurity: -1.5 * impurity(tiling),
    colourSpread: -Math.min(0.5, 2 * colourSpread),
    skew: -2 * skew,
    clutter: (-2 * clutter) / contrast,
  };
  return sum(Object.values(terms)) - 0.8;
}

/**
 * Return how sharp a piece's outline is, and how clear the seams between its tiles are, each up to 1.
 * @param {Tiling} tiling
 */
function edgeScores({ subgrid, tiles, contrast }) {
  /** @type {number[][]} */
  const [outer, inner] = [[], []];
  for (const [row, col] of tiles) {
    for (const horizontal of [false, true]) {
      const middle = subgrid.edge([row, col], horizontal, 0);
      for (const way of [-1, 1]) {
        const side = subgrid.edge([row, col], horizontal, way / 2);
        const shared = horizontal ? has(tiles, row + way, col) : has(tiles, row, col + way);
        if (shared) inner.push((side - middle) / (side + middle + 0.1 * contrast));
        else outer.push(clamp((side - middle / 2) / (0.45 * contrast), 0, 1));
      }
    }
  }
  return { outline: (mean(outer) + quantile(outer, 0.1)) / 2, seams: mean(inner) };
}

/**
 * Return the correlation of each tile's pattern with the next one's, from -1 to 1. Plain tiles give 0.
 * @param {Tiling} tiling
 */
function tileCorrelation({ subgrid, tiles, contrast }) {
  const patterns = tiles.map((tile) => {
    const lights = subgrid.samples(tile, WHOLE).map((colour) => colour[0] + colour[1] + colour[2]);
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
 * Return how much background shows in the tiles, and how much of anything else in the other cells.
 * @param {Tiling} tiling
 */
function impurity({ subgrid, tiles, background, contrast, threshold }) {
  const shares = subgrid.cells.map((cell) => {
    const contrasts = subgrid.face(cell).map((colour) => distance(colour, background));
    const isTile = tiles.includes(cell);
    return mean(contrasts.map((each) => Number(isTile ? each < 0.7 * threshold : each > 0.42 * contrast)));
  });
  return mean(shares) + Math.max(...shares) / 2;
}

const CROWDED_PENALTY = 1.2;

/**
 * Region growing: return a shape with every connected cell that looks like its tiles. A label or a faint
 * side can leave part of a piece out of its proposed box.
 * @param {Shape} shape
 * @returns {Shape[]} nothing if it grows too large for a piece
 */
function growShape(shape) {
  const { subgrid, background, contrast, threshold } = shape;
  const model = subgrid.samples(shape.tiles[0], WHOLE);
  const solid = range(model.length).filter((at) => distance(model[at], background) > 0.6 * contrast);
  const isTile = (/** @type {number[]} */ cell) => {
    const samples = subgrid.samples(cell, WHOLE);
    /** @type {(test: (at: number) => boolean) => number} */
    const share = (test) => mean(solid.map((at) => Number(test(at))));
    return (
      share((at) => distance(samples[at], model[at]) < 0.33 * contrast) > 0.45 &&
      share((at) => distance(samples[at], background) < 0.3 * contrast) < 0.2
    );
  };
  const solidity = (/** @type {number[]} */ cell) =>
    mean(subgrid.face(cell).map((colour) => Number(distance(colour, background) > 0.8 * threshold)));

  const [tiles, tried] = [[...shape.tiles], [...shape.tiles]];
  let crowding = 0;
  for (const [row, col] of tiles) {
    for (const cell of range(9).map((at) => [row + Math.floor(at / 3) - 1, col + (at % 3) - 1])) {
      if (has(tried, cell[0], cell[1])) continue;
      tried.push(cell);
      if (isTile(cell)) tiles.push(cell);
      else crowding = Math.max(crowding, solidity(cell));
    }
    if ([0, 1].some((axis) => new Set(tiles.map((tile) => tile[axis])).size > LARGEST_SIDE)) return [];
  }
  const score = shape.score - (crowding > 0.8 ? CROWDED_PENALTY : 0);
  return [{ ...shape, ...subgrid.outline(tiles), tiles, score, crowded: crowding > 0.5 }];
}
