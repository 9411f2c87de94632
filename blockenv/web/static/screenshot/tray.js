// Finds the tray: a line of pieces with tiles of one size, spaced as slots are. It is looked for below the
// board, then on its other sides, then farther away. Whatever may have been missed is marked as doubtful.

import { isInside, separation } from "./components.js";
import { distance, IntegralImage } from "./image.js";
import { findPieces } from "./pieces.js";
import { clamp, mean, range, rankBy, sum } from "./stats.js";

/**
 * @import { Pixels, Reading } from "./api.d.ts"
 * @import { Grid } from "./grid.js"
 * @import { Box, Colour } from "./image.js"
 *
 * @typedef {import("./pieces.js").Shape} Shape here, its box and pitch are in the coordinates of the pixels
 *
 * @typedef {object} Layout how slots are arranged. Lengths are in board widths from the board's middle
 * @property {boolean} vertical whether the slots are in a column
 * @property {number} centre where the middle of the tray is, along its line
 * @property {number} reach how far away that line usually is, at most
 *
 * @typedef {{ xs: number[], ys: number[], layouts: Layout[], penalty: number }} Zone a place to look, in board
 *   widths from the board's middle, with a penalty for how unusual it is
 *
 * @typedef {object} Assignment some shapes, taken as the tray
 * @property {Shape[]} shapes
 * @property {number[]} slots each shape's slot
 * @property {number[]} step x and y from one slot to the next, in pixels
 * @property {number} score
 * @property {Zone} zone
 * @property {Shape[]} candidates all the shapes in its zone
 */

/** A zone is scaled so that the board would be this many pixels wide. */
const SPAN = 440;
const ROW = { vertical: false, centre: 0, reach: 0.82 };
const COLUMN = { ...ROW, vertical: true };
const ROW_BESIDE = { ...ROW, centre: 1, reach: 0.15 };
/** @type {Zone[]} */
const ZONES = [
  { xs: [-0.9, 0.9], ys: [0.5, 1.3], layouts: [ROW], penalty: 0 },
  { xs: [0.5, 1.9], ys: [-0.6, 0.6], layouts: [ROW_BESIDE, COLUMN], penalty: 0.7 },
  { xs: [-1.4, -0.5], ys: [-0.6, 0.6], layouts: [COLUMN], penalty: 1 },
  { xs: [-0.7, 0.7], ys: [-1.1, -0.5], layouts: [ROW], penalty: 1.5 },
  // A tablet leaves more room around the board.
  { xs: [-1.2, 1.2], ys: [0.5, 2.2], layouts: [ROW], penalty: 0.5 },
  { xs: [0.5, 2.4], ys: [-0.9, 0.9], layouts: [COLUMN], penalty: 1 },
  { xs: [-2.4, -0.5], ys: [-0.9, 0.9], layouts: [COLUMN], penalty: 1.2 },
];
/** The lengths that a tray may have, in board widths, each with a penalty. */
const TRAY_LENGTHS = [
  { length: 0.99, penalty: 0 },
  { length: 1.8, penalty: 0.5 },
];
/** Scores of a tray: below the first there is none, below the second it is doubtful, above the third sure. */
const [MIN_SCORE, DOUBTFUL_SCORE, SURE_SCORE] = [0.5, 1, 2.5];
/** A slot is doubtful if a tray that reads it otherwise comes this close in score. */
const RIVAL_MARGIN = 0.4;

/**
 * Return the tray's part of a reading, and the pieces that were seen.
 * @param {Pixels} pixels
 * @param {Grid} grid
 * @param {Colour[]} palette the colours of the board's cells
 * @param {number} traySize
 * @returns {Pick<Reading, "tray" | "doubtfulSlots" | "extraPieces" | "trayCutOff"> & { pieces: Shape[] }}
 */
export function readTray(pixels, grid, palette, traySize) {
  const slots = range(traySize);
  const [best, ...others] = searchZones(pixels, grid, palette, traySize);
  if (!best || best.score <= MIN_SCORE) {
    // There is no room for a tray, either below the board or beside it.
    const trayCutOff =
      pixels.height - grid.top - grid.height < 0.45 * grid.width && pixels.width < 1.45 * grid.width;
    return { tray: slots.map(() => null), doubtfulSlots: slots, extraPieces: 0, trayCutOff, pieces: [] };
  }

  /** @type {(assignment: Assignment) => (string | null)[]} */
  const trayOf = (each) => slots.map((slot) => each.shapes[each.slots.indexOf(slot)]?.piece ?? null);
  const tray = trayOf(best);
  const rivals = others.filter(({ score }) => score > best.score - RIVAL_MARGIN).map(trayOf);
  const extras = extraPieces(best);
  const unsure = slots.filter(
    (slot) =>
      best.score < DOUBTFUL_SCORE ||
      best.shapes[best.slots.indexOf(slot)]?.crowded ||
      rivals.some((rival) => rival[slot] !== tray[slot]) ||
      (!tray[slot] && !isBare(pixels, slotBox(best, slot), best.shapes)),
  );
  const trayCutOff =
    best.shapes.some((shape) => isCutOff(pixels, shape)) ||
    unsure.some((slot) => !isInside(slotBox(best, slot), wholeOf(pixels)));
  const doubtfulSlots = extras.length > 0 || trayCutOff ? slots : unsure;
  return { tray, doubtfulSlots, extraPieces: extras.length, trayCutOff, pieces: [...best.shapes, ...extras] };
}

/**
 * Return the assignments from each zone up to the first that has a sure one, best first.
 * @type {(pixels: Pixels, grid: Grid, palette: Colour[], traySize: number) => Assignment[]}
 */
function searchZones(pixels, grid, palette, traySize) {
  /** @type {(zone: Zone, pitch: number) => Assignment[]} */
  function search(zone, pitch) {
    const shapes = shapesInZone(pixels, grid, zone, pitch, palette);
    return zone.layouts.flatMap((layout) => assignments(shapes, grid, zone, layout, traySize));
  }

  const usualPitch = grid.width * Math.min(0.55 / grid.size, 1 / 15);
  /** @type {Assignment[]} */
  let found = [];
  for (const zone of ZONES) {
    found = rankBy([...found, ...search(zone, usualPitch)], ({ score }) => score);
    // A piece at the zone's edge may continue beyond it.
    const isWhole = (/** @type {Shape} */ shape) => isInside(shape, boxOf(found[0].zone, grid), -shape.pitch);
    if (found[0]?.score > SURE_SCORE && found[0].shapes.every(isWhole)) break;
  }
  if (!(found[0]?.score > MIN_SCORE)) return found;

  // Unusually small pieces score badly, and some may have been lost. Look again, expecting their size.
  const pitch = mean(found[0].shapes.map((shape) => shape.pitch));
  if (pitch > 0.65 * usualPitch) return found;
  return rankBy([...found, ...search(found[0].zone, pitch)], ({ score }) => score);
}

/**
 * Return the likeliest pieces in a zone, best first, given the expected side of a tile.
 * @type {(pixels: Pixels, grid: Grid, zone: Zone, pitch: number, palette: Colour[]) => Shape[]}
 */
function shapesInZone(pixels, grid, zone, pitch, palette) {
  const box = boxOf(zone, grid);
  const [left, right] = [box.left, box.left + box.width].map((x) => clamp(x, 0, pixels.width));
  const [top, bottom] = [box.top, box.top + box.height].map((y) => clamp(y, 0, pixels.height));
  if (Math.min(right - left, bottom - top) < 0.1 * grid.width) return [];
  const scale = SPAN / grid.width;
  const image = IntegralImage.of(pixels, { left, top, width: right - left, height: bottom - top }, scale);
  return findPieces(image, pitch * scale, SPAN / grid.size, palette).map((shape) => ({
    ...shape,
    left: left + shape.left / scale,
    top: top + shape.top / scale,
    width: shape.width / scale,
    height: shape.height / scale,
    pitch: shape.pitch / scale,
  }));
}

/**
 * Return every way to take up to `traySize` of these shapes, which are best first, as the tray.
 * @type {(candidates: Shape[], grid: Grid, zone: Zone, layout: Layout, traySize: number) => Assignment[]}
 */
function assignments(candidates, grid, zone, { vertical, centre, reach }, traySize) {
  const [x, y] = [0, 1].map(
    (axis) => (/** @type {Box} */ box) => (middleOf(box)[axis] - middleOf(grid)[axis]) / grid.width,
  );
  const [along, across] = vertical ? [y, x] : [x, y];
  /** @type {(a: Box, b: Box) => boolean} */
  const follows = (a, b) =>
    along(b) - along(a) > 0.1 && separation(a, b) > 0 && Math.abs(across(a) - across(b)) < 0.2;
  // Buttons and adverts lie beyond the tray, so nothing well beyond the best shape is a piece.
  const near = candidates.filter((shape) => Math.abs(across(shape)) < Math.abs(across(candidates[0])) + 0.2);
  const lines = near.map((shape) => [shape]);
  for (const line of lines) {
    if (line.length === traySize) continue;
    for (const next of near) if (line.every((each) => follows(each, next))) lines.push([...line, next]);
  }
  return lines.map((shapes) => {
    const places = shapes.map((shape) => along(shape) - centre);
    const { slots, spacing, misfit } = fitSlots(places, traySize);
    const penalties = {
      misfit,
      crooked: 8 * spread(shapes.map(across)),
      uneven: Math.min(0.7, 2.5 * spread(shapes.map(({ pitch }) => Math.log(pitch)))),
      remote: shapes.length * clamp(4 * (Math.abs(mean(shapes.map(across))) - reach), 0, 0.9),
      zone: zone.penalty,
    };
    const score = sum(shapes.map((shape) => shape.score)) - sum(Object.values(penalties));
    const step = vertical ? [0, spacing * grid.width] : [spacing * grid.width, 0];
    return { shapes, slots, step, score, zone, candidates };
  });
}

/**
 * Return the slots of pieces that lie at these distances from the tray's middle, and how badly they fit.
 * @param {number[]} places rising, in board widths
 * @param {number} traySize
 */
function fitSlots(places, traySize) {
  const subsets = range(1 << traySize).map((bits) => range(traySize).filter((slot) => (bits >> slot) & 1));
  const fits = subsets
    .filter((slots) => slots.length === places.length)
    .flatMap((slots) =>
      TRAY_LENGTHS.map(({ length, penalty }) => {
        const spacing = length / traySize;
        const errors = slots.map((slot, at) => Math.abs(places[at] - spacing * (slot - (traySize - 1) / 2)));
        return {
          slots,
          spacing,
          misfit: penalty + 4 * sum(errors.map((error) => Math.max(0, error - 0.07))),
        };
      }),
    );
  return rankBy(fits, ({ misfit }) => -misfit)[0];
}

/**
 * Return the pieces that an assignment leaves out: shapes with tiles of its size, either in its line or clear
 * enough to be sure of.
 * @param {Assignment} assignment
 */
function extraPieces({ shapes, step, candidates }) {
  const [pitch, across] = [mean(shapes.map((shape) => shape.pitch)), step[0] ? 1 : 0];
  const line = mean(shapes.map((shape) => middleOf(shape)[across]));
  const taken = [...shapes];
  for (const shape of candidates) {
    const isInLine = Math.abs(middleOf(shape)[across] - line) < 2.2 * pitch;
    const isPiece =
      Math.abs(Math.log(shape.pitch / pitch)) < 0.25 && shape.score > (isInLine ? 0.5 : SURE_SCORE);
    if (isPiece && taken.every((other) => separation(shape, other) > 0)) taken.push(shape);
  }
  return taken.slice(shapes.length);
}

/**
 * Return the middle three by three tiles of a slot, where any piece in it would show.
 * @type {(assignment: Assignment, slot: number) => Box}
 */
function slotBox({ shapes, slots, step }, slot) {
  const side = 3 * mean(shapes.map(({ pitch }) => pitch));
  const [left, top] = [0, 1].map((axis) => {
    const places = shapes.map((shape) => middleOf(shape)[axis]);
    const measured = step[axis] && shapes.length > 1 ? spread(places) / spread(slots) : step[axis];
    return mean(places) + measured * (slot - mean(slots)) - side / 2;
  });
  return { left, top, width: side, height: side };
}

/**
 * Return whether the picture shows a box, with nothing in it but the background of these shapes.
 * @type {(pixels: Pixels, box: Box, shapes: Shape[]) => boolean}
 */
function isBare(pixels, box, shapes) {
  if (!isInside(box, wholeOf(pixels), box.width / 3)) return false;
  const isForeground = (/** @type {Colour} */ colour) =>
    shapes.every(({ background }) => distance(colour, background) > 28);
  return mean(samplesOf(pixels, box, box.width / 15).map((colour) => Number(isForeground(colour)))) < 0.03;
}

/**
 * Return whether a piece reaches the picture's edge, or part of one more tile lies between them.
 * @type {(pixels: Pixels, shape: Shape) => boolean}
 */
function isCutOff(pixels, shape) {
  const { left, top, width, height, pitch, colour, contrast } = shape;
  if (!isInside(shape, wholeOf(pixels), -0.25 * pitch)) return true;
  const thickness = 0.2 * pitch;
  const borders = [
    ...[0, pixels.width - thickness].map((x) => ({ left: x, top, width: thickness, height })),
    ...[0, pixels.height - thickness].map((y) => ({ left, top: y, width, height: thickness })),
  ];
  return borders
    .filter((border) => separation(border, shape) < pitch)
    .flatMap((border) => samplesOf(pixels, border, thickness))
    .some((sample) => distance(sample, colour) < 0.5 * contrast);
}

/**
 * Return the mean colours of the squares, of this side, that cover a box.
 * @type {(pixels: Pixels, box: Box, side: number) => Colour[]}
 */
function samplesOf(pixels, box, side) {
  const image = IntegralImage.of(pixels, box, 1 / side);
  return range(image.height).flatMap((y) =>
    range(image.width).map((x) => image.colourAt(x + 0.5, y + 0.5, 1)),
  );
}

/** @type {(zone: Zone, grid: Grid) => Box} */
function boxOf({ xs, ys }, grid) {
  const [[x, y], { width, height }] = [middleOf(grid), grid];
  return {
    left: x + xs[0] * width,
    top: y + ys[0] * height,
    width: spread(xs) * width,
    height: spread(ys) * height,
  };
}

/** @type {(pixels: Pixels) => Box} */
const wholeOf = ({ width, height }) => ({ left: 0, top: 0, width, height });

/** @param {Box} box */
const middleOf = ({ left, top, width, height }) => [left + width / 2, top + height / 2];

/** @param {number[]} values */
const spread = (values) => Math.max(...values) - Math.min(...values);
