// Looks for the tray below the board, and then on its other sides.

import { findBlobs } from "./blobs.js";
import { separation, within } from "./boxes.js";
import { grown } from "./growing.js";
import { lineupsOf } from "./lineups.js";
import { bestFirst } from "./lists.js";
import { Picture, clamp } from "./picture.js";
import { shapesIn } from "./shapes.js";

/**
 * @import { Box } from "./boxes.js"
 * @import { Colour } from "./colours.js"
 * @import { Grid } from "./grid.js"
 * @import { Candidate, Lineup } from "./lineups.js"
 * @import { Pixels } from "./picture.js"
 * @import { Shape } from "./shapes.js"
 */

/** The surroundings are scaled so that the board is this many pixels wide. */
const SPAN = 440;
const ROW = { upright: false, centre: 0, reach: 0.82 };
const COLUMN = { ...ROW, upright: true };
/** Where trays are, in boards from the board's middle, and how unusual each place is. */
const ZONES = [
  { xs: [-0.9, 0.9], ys: [0.5, 1.3], layouts: [ROW], rarity: 0 },
  { xs: [0.5, 1.9], ys: [-0.6, 0.6], layouts: [{ ...ROW, centre: 1, reach: 0.15 }, COLUMN], rarity: 0.7 },
  { xs: [-1.4, -0.5], ys: [-0.6, 0.6], layouts: [COLUMN], rarity: 1 },
  { xs: [-0.7, 0.7], ys: [-1.1, -0.5], layouts: [ROW], rarity: 1.5 },
];
/** A tray with this score ends the search. */
const CERTAIN = 2.5;
/** A slot is doubtful if a tray that reads it otherwise comes this close in score. */
const CLOSE = 0.4;

/**
 * The three slots, those that are doubtful, and the colours of the pieces.
 * @param {Pixels} pixels
 * @param {Grid} grid
 * @param {Colour[]} palette the colours of the board's cells
 * @returns {{ tray: (string | null)[], doubtfulSlots: number[], tints: Colour[] }}
 */
export function readTray(pixels, grid, palette) {
  /** @type {Lineup[]} */
  const lineups = [{ shapes: [], slots: [], score: 0.5 }];
  for (const zone of ZONES) {
    if (lineups.some(({ score }) => score > CERTAIN)) break;
    const shapes = shapesAround(pixels, grid, zone, palette);
    const found = zone.layouts.flatMap((layout) => lineupsOf(shapes, layout));
    lineups.push(...found.map((each) => ({ ...each, score: each.score - zone.rarity })));
  }
  const [best, ...others] = bestFirst(lineups, ({ score }) => score);
  /** @type {(lineup: Lineup) => (string | null)[]} */
  const trayOf = ({ shapes, slots }) => [0, 1, 2].map((slot) => shapes[slots.indexOf(slot)]?.piece ?? null);
  const tray = trayOf(best);
  const rivals = others.filter(({ score }) => score > best.score - CLOSE).map(trayOf);
  const doubtfulSlots = [0, 1, 2].filter(
    (slot) => best.score < 1 || rivals.some((rival) => rival[slot] !== tray[slot]),
  );
  return { tray, doubtfulSlots, tints: best.shapes.map(({ colour }) => colour) };
}

/**
 * The likeliest shapes in a zone, best first.
 * @type {(pixels: Pixels, grid: Grid, zone: { xs: number[], ys: number[] }, palette: Colour[]) => Candidate[]}
 */
function shapesAround(pixels, grid, zone, palette) {
  const [middleX, middleY] = [grid.left + grid.width / 2, grid.top + grid.height / 2];
  const [left, right] = zone.xs.map((x) => clamp(middleX + x * grid.width, 0, pixels.width));
  const [top, bottom] = zone.ys.map((y) => clamp(middleY + y * grid.height, 0, pixels.height));
  if (Math.min(right - left, bottom - top) < 0.1 * grid.width) return [];
  const picture = Picture.of(
    pixels,
    { left, top, width: right - left, height: bottom - top },
    SPAN / grid.width,
  );
  const cell = SPAN / grid.size;
  const usual = Math.min(0.55 * cell, SPAN / 15);
  const shapesOf = (/** @type {Box[]} */ boxes) =>
    boxes
      .flatMap((box) => shapesIn(picture, box, [0.42 * usual, 1.15 * cell], palette))
      .filter(({ score }) => score > -CLOSE)
      .flatMap(grown);
  const first = shapesOf(findBlobs(picture));
  const outgrown = first.filter((shape) => !within(shape, shape.cut.box));
  const shapes = [...first, ...shapesOf(outgrown)].map((shape) => ({
    ...shape,
    score:
      shape.score +
      0.25 * Math.log(Math.min(shape.tiles.length, 5)) -
      1.2 * Math.log(shape.pitch / usual) ** 2,
  }));
  /** @type {Shape[]} */
  const kept = [];
  for (const shape of bestFirst(shapes, ({ score }) => score)) {
    if (shape.score < -CLOSE || kept.some((better) => covers(better, shape))) continue;
    if (!shapes.some((whole) => whole.score > shape.score - 0.45 && continues(whole, shape)))
      kept.push(shape);
  }
  return kept.slice(0, 24).map((shape) => ({
    ...shape,
    left: (left - middleX) / grid.width + shape.left / SPAN,
    top: (top - middleY) / grid.width + shape.top / SPAN,
    width: shape.width / SPAN,
    height: shape.height / SPAN,
  }));
}

/**
 * Whether a shape is another one again, or a small part of it.
 * @type {(better: Shape, shape: Shape) => boolean}
 */
const covers = (better, shape) =>
  (better.piece === shape.piece &&
    separation(better, shape) < 0 &&
    Math.abs(better.pitch / shape.pitch - 1) < 0.2) ||
  (within(shape, better) && better.width * better.height > 1.7 * shape.width * shape.height);

/**
 * Whether a shape is another with more tiles of the same size.
 * @type {(whole: Shape, part: Shape) => boolean}
 */
const continues = (whole, part) =>
  whole.tiles.length > part.tiles.length &&
  Math.abs(whole.pitch / part.pitch - 1) < 0.12 &&
  within(part, whole, 0.3 * part.pitch);
