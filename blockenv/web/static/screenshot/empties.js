// Works out which of a board's colours is that of its empty cells.

import { distance, usualColour } from "./colours.js";
import { bestFirst, linked, mean, median, quantile, range, sum } from "./lists.js";

/**
 * @import { Cell } from "./cells.js"
 * @import { Colour } from "./colours.js"
 */

/** Cells are grouped by steps of colour smaller than this, so that a gradient or a grain makes one group. */
const STEP = 13;
/** The most that shading changes an empty cell's colour. */
const SHADE = 90;

/**
 * The cells that are surely empty.
 * @param {Cell[]} cells
 * @param {number} size
 * @param {Colour[]} tints the colours of the tray's pieces
 */
export function findEmpties(cells, size, tints) {
  const groups = linked(cells, (a, b) => distance(a.colour, b.colour) < STEP);
  const guesses = groups.map((group) => withShaded(group, groups, size));
  return bestFirst(guesses, (guess) => emptiness(guess, size, tints))[0];
}

/** @param {Cell[]} group */
const colourOf = (group) => usualColour(group.map(({ colour }) => colour));

/**
 * A group and, if it keeps to every second box, the group most like it that keeps to the other boxes.
 * @type {(group: Cell[], groups: Cell[][], size: number) => Cell[]}
 */
function withShaded(group, groups, size) {
  const sides = range(size).filter((side) => size % side === 0);
  const boxes = [[1, 1], ...sides.slice(1).flatMap((high) => sides.slice(1).map((wide) => [high, wide]))];
  const gap = (/** @type {Cell[]} */ other) => distance(colourOf(other), colourOf(group));
  for (const [high, wide] of boxes) {
    const shade = (/** @type {Cell} */ { row, col }) => (Math.floor(row / high) + Math.floor(col / wide)) % 2;
    const elsewhere = (/** @type {Cell} */ cell) => shade(cell) !== shade(group[0]);
    if (group.some(elsewhere)) continue;
    const others = groups.filter((each) => each.every(elsewhere));
    const [other] = bestFirst(others, (each) => -gap(each));
    if (other && gap(other) < SHADE && group.length + other.length >= size) return [...group, ...other];
  }
  return group;
}

/**
 * How likely these are the empty cells. Those are in every line, since a full line is cleared, and they are
 * plain, dull, like the grid's lines and unlike the pieces.
 * @type {(guess: Cell[], size: number, tints: Colour[]) => number}
 */
function emptiness(guess, size, tints) {
  const colour = colourOf(guess);
  const fullLines = 2 * size - new Set(guess.flatMap(({ row, col }) => [row, size + col])).size;
  const signs = {
    share: guess.length / size ** 2,
    fullLines: -1.5 * Math.sqrt(fullLines),
    relief: -Math.min(2, median(guess.map(relief)) / 15),
    vividness: -(Math.max(...colour) - Math.min(...colour)) / 80,
    unlikeLines: -distance(usualColour(guess.flatMap(({ lines }) => lines)), colour) / 150,
    likeTray: -3 * mean(tints.map((tint) => Math.max(0, 1 - distance(tint, colour) / 50))),
  };
  return sum(Object.values(signs));
}

/**
 * How far a cell's bevel or pattern is from its colour.
 * @param {Cell} cell
 */
function relief({ colour, face, rings }) {
  const gaps = [...face, ...rings[1]].map((each) => distance(each, colour));
  return quantile(gaps, 0.85);
}
