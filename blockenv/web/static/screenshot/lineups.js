// Which of the shapes near a board are its tray: up to three of like size, in a line, spaced as slots are.

import { separation } from "./boxes.js";
import { bestFirst, mean, sum } from "./lists.js";

/**
 * @import { Box } from "./boxes.js"
 * @typedef {Box & { piece: string, pitch: number, score: number, colour: number[] }} Candidate a shape,
 *   measured in boards from the board's middle
 * @typedef {{ shapes: Candidate[], slots: number[], score: number }} Lineup
 * @typedef {{ upright: boolean, centre: number, reach: number }} Layout whether the slots are in a column,
 *   where their middle is along their line, and how far that line usually is from the board's middle at most
 */

/** In boards: from one slot's middle to the next. */
const SPACING = 0.33;
const SLOTS = [[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]];

/**
 * Every way to take one, two or three shapes as the tray.
 * @param {Candidate[]} shapes best first
 * @param {Layout} layout
 * @returns {Lineup[]}
 */
export function lineupsOf(shapes, { upright, centre, reach }) {
  /** @type {((box: Box) => number)[]} */
  const [x, y] = [(box) => box.left + box.width / 2, (box) => box.top + box.height / 2];
  const [along, across] = upright ? [y, x] : [x, y];
  /** @type {(a: Box, b: Box) => boolean} */
  const follows = (a, b) =>
    along(b) - along(a) > 0.1 && separation(a, b) > 0 && Math.abs(across(a) - across(b)) < 0.2;
  // Buttons and adverts lie beyond the tray, so nothing well beyond the best shape is a piece.
  const near = shapes.filter((shape) => Math.abs(across(shape)) < Math.abs(across(shapes[0])) + 0.2);
  /** @type {(lines: Candidate[][]) => Candidate[][]} */
  const longer = (lines) =>
    lines.flatMap((line) =>
      near.filter((next) => line.every((each) => follows(each, next))).map((next) => [...line, next]),
    );
  const ones = longer([[]]);
  const twos = longer(ones);
  return [...ones, ...twos, ...longer(twos)].map((line) => {
    const { slots, misfit } = slotsAt(line.map((shape) => along(shape) - centre));
    const crookedness = spread(line.map(across));
    const unevenness = Math.min(0.7, 2.5 * spread(line.map(({ pitch }) => Math.log(pitch))));
    const remoteness = line.length * Math.max(0, Math.abs(mean(line.map(across))) - reach);
    const flaws = 4 * misfit + 8 * crookedness + unevenness + 4 * remoteness;
    return { shapes: line, slots, score: sum(line.map(({ score }) => score)) - flaws };
  });
}

/** @param {number[]} values */
const spread = (values) => Math.max(...values) - Math.min(...values);

/**
 * The slots of pieces that lie this far from the tray's middle, and how badly they fit.
 * @param {number[]} places rising
 */
function slotsAt(places) {
  const choices = SLOTS.filter((slots) => slots.length === places.length).map((slots) => ({
    slots,
    misfit: sum(slots.map((slot, at) => Math.max(0, Math.abs(places[at] - SPACING * (slot - 1)) - 0.07))),
  }));
  return bestFirst(choices, ({ misfit }) => -misfit)[0];
}
