// Finds the tray: up to three pieces of like size, in a line near the board.

import { findBlobs, separation, within } from "./blobs.js";
import { grown } from "./growing.js";
import { bestFirst, mean, sum } from "./lists.js";
import { Picture, clamp } from "./picture.js";
import { shapesIn } from "./shapes.js";

/**
 * @import { Colour } from "./colours.js"
 * @import { Grid } from "./grid.js"
 * @import { Box, Pixels } from "./picture.js"
 * @import { Shape } from "./shapes.js"
 * @typedef {{ shapes: Shape[], slots: number[], score: number }} Lineup
 */

/** The surroundings are scaled so that the board is this many pixels wide. */
const SPAN = 440;
/** Where trays are, in boards from the board's top left corner, and how unusual each place is. */
const ZONES = [
  { left: -0.2, top: 1, right: 1.2, bottom: 1.8, rarity: 0 },
  { left: 1, top: -0.1, right: 2.4, bottom: 1.1, rarity: 0.6 },
  { left: -0.9, top: -0.1, right: 0, bottom: 1.1, rarity: 1 },
  { left: -0.2, top: -0.6, right: 1.2, bottom: 0, rarity: 1.5 },
];
/** The score that a shape needs to be a piece, and the score of a tray that ends the search. */
const [ENOUGH, CERTAIN] = [0.8, 3];
/** A reading is doubtful if another comes this close to its score. */
const CLOSE = 0.3;

/**
 * The three slots, those that are doubtful, and the colours of the pieces.
 * @param {Pixels} pixels
 * @param {Grid} grid
 * @param {Colour[]} palette the colours of the board's cells
 * @returns {{ tray: (string | null)[], doubtfulSlots: number[], tints: Colour[] }}
 */
export function readTray(pixels, grid, palette) {
  /** @type {Lineup[]} */
  const lineups = [{ shapes: [], slots: [], score: 0 }];
  for (const zone of ZONES) {
    if (lineups.every(({ score }) => score < CERTAIN)) {
      const found = lineupsOf(shapesAround(pixels, grid, zone, palette), zone);
      lineups.push(...found.map((each) => ({ ...each, score: each.score - zone.rarity })));
    }
  }
  const [best, ...others] = bestFirst(lineups, ({ score }) => score);
  /** @type {(lineup: Lineup) => (string | null)[]} */
  const trayOf = ({ shapes, slots }) => [0, 1, 2].map((slot) => shapes[slots.indexOf(slot)]?.piece ?? null);
  const tray = trayOf(best);
  const rivals = others.filter(({ score }) => score > best.score - CLOSE).map(trayOf);
  const doubtfulSlots = [0, 1, 2].filter(
    (slot) => best.shapes.length === 0 || rivals.some((rival) => rival[slot] !== tray[slot]),
  );
  return { tray, doubtfulSlots, tints: best.shapes.map(({ colour }) => colour) };
}

/**
 * The likeliest shapes in a zone, placed from the board's top left corner.
 * @type {(pixels: Pixels, grid: Grid, zone: (typeof ZONES)[0], palette: Colour[]) => Shape[]}
 */
function shapesAround(pixels, grid, zone, palette) {
  const scale = SPAN / grid.width;
  const [left, right] = [zone.left, zone.right].map((x) =>
    clamp(grid.left + x * grid.width, 0, pixels.width),
  );
  const [top, bottom] = [zone.top, zone.bottom].map((y) =>
    clamp(grid.top + y * grid.height, 0, pixels.height),
  );
  if (Math.min(right - left, bottom - top) < 0.1 * grid.width) return [];
  const picture = Picture.of(pixels, { left, top, width: right - left, height: bottom - top }, scale);
  const cell = SPAN / grid.size;
  const usual = Math.min(0.55 * cell, SPAN / 15);
  const shapes = findBlobs(picture)
    .flatMap((box) => shapesIn(picture, box, [0.42 * usual, 1.15 * cell], palette))
    .filter(({ score }) => score > ENOUGH - CLOSE)
    .flatMap((shape) => grown(picture, shape))
    .map((shape) => ({
      ...shape,
      left: shape.left + (left - grid.left) * scale,
      top: shape.top + (top - grid.top) * scale,
      score:
        shape.score -
        ENOUGH +
        0.25 * Math.log(Math.min(shape.tiles.length, 5)) -
        1.2 * Math.log(shape.pitch / usual) ** 2,
    }));
  /** @type {Shape[]} */
  const kept = [];
  const ranked = bestFirst(shapes, ({ score }) => score);
  for (const shape of ranked) {
    const repeated = kept.some(
      (other) =>
        other.piece === shape.piece &&
        separation(other, shape) < 0 &&
        Math.abs(other.pitch / shape.pitch - 1) < 0.2,
    );
    const part = kept.some(
      (other) => within(shape, other) && other.width * other.height > 1.7 * shape.width * shape.height,
    );
    if (shape.score > -CLOSE && !repeated && !part) kept.push(shape);
  }
  return kept.slice(0, 24);
}

/**
 * Every way to take one, two or three shapes that lie in a row, or in a column beside the board.
 * @type {(shapes: Shape[], zone: (typeof ZONES)[0]) => Lineup[]}
 */
function lineupsOf(shapes, zone) {
  const beside = zone.top < 0 && zone.bottom > 1;
  return (beside ? [true, false] : [false]).flatMap((upright) => {
    /** @type {(box: Box, vertical: boolean) => number} In boards. */
    const middle = (box, vertical) => (vertical ? box.top + box.height / 2 : box.left + box.width / 2) / SPAN;
    /** @type {(a: Shape, b: Shape) => boolean} */
    const follows = (a, b) =>
      middle(b, upright) - middle(a, upright) > 0.17 &&
      separation(a, b) > 0 &&
      Math.abs(middle(a, !upright) - middle(b, !upright)) < 0.15;
    /** @type {(lines: Shape[][]) => Shape[][]} */
    const longer = (lines) =>
      lines.flatMap((line) =>
        shapes.filter((next) => line.every((each) => follows(each, next))).map((next) => [...line, next]),
      );
    const ones = longer([[]]);
    const twos = longer(ones);
    const centre = beside && !upright ? (zone.left > 0 ? 1.5 : -0.5) : 0.5;
    return [...ones, ...twos, ...longer(twos)].map((line) => {
      const along = line.map((shape) => middle(shape, upright) - centre);
      const across = line.map((shape) => middle(shape, !upright));
      const { slots, misfit } = slotsAt(along);
      const remoteness = beside && !upright ? 0.3 : Math.max(0, Math.abs(mean(across) - 0.5) - 0.82);
      const pitches = line.map(({ pitch }) => Math.log(pitch));
      const score =
        sum(line.map((shape) => shape.score)) -
        5 * misfit -
        8 * spread(across) -
        Math.min(0.7, 2.5 * spread(pitches)) -
        4 * remoteness * (beside && !upright ? 0.3 : line.length);
      return { shapes: line, slots, score };
    });
  });
}

/** @param {number[]} values */
const spread = (values) => Math.max(...values) - Math.min(...values);

/**
 * The slots of pieces that lie this far from the tray's middle, and how badly they fit.
 * @param {number[]} places in boards, rising
 */
function slotsAt(places) {
  const choices = [[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]
    .filter((slots) => slots.length === places.length)
    .map((slots) => ({
      slots,
      misfit: sum(slots.map((slot, at) => Math.max(0, Math.abs(places[at] - 0.32 * (slot - 1)) - 0.06))),
    }));
  return bestFirst(choices, ({ misfit }) => -misfit)[0];
}
