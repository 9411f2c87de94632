import { newRows } from "../rows.js";
import { afterFirst, afterLast, countSnug, findPlaces } from "./fits.js";
import { countFinishers } from "./lines.js";
import { features, scarcity } from "./sheet.js";

/**
 * @import { Afterstate } from "../afterstate.js"
 * @import { Geometry } from "../geometry.js"
 * @import { Stencil } from "../stencil.js"
 */

const { fround } = Math;
const places = newRows();
const spare = newRows();

/**
 * How the pieces still in the tray fit the board, and how the next ones might.
 * @param {Geometry} geometry
 * @param {Afterstate} afterstate
 * @param {Stencil[]} left
 * @param {number} start
 */
export function writeTray({ bag, rules }, { empty, streak, points }, left, start) {
  let nextStuck = 0,
    nextScarcity = 0;
  for (const { stencil, chance } of bag) {
    const room = stencil.countPlaces(empty);
    if (room === 0) nextStuck = fround(nextStuck + chance);
    nextScarcity = fround(nextScarcity + fround(scarcity(room) * chance));
  }

  let cells = 0,
    stuck = 0,
    pieceScarcity = 0,
    finishers = 0,
    finisherScarcity = 0,
    wedged = 0;
  for (const stencil of left) {
    const room = findPlaces(stencil, empty, places);
    const finishing = countFinishers(stencil, places);
    cells += stencil.cells;
    if (room === 0) stuck++;
    if (finishing > 0) finishers++;
    if (countSnug(stencil, places, true) > 0) wedged += stencil.cells;
    pieceScarcity = fround(pieceScarcity + scarcity(room));
    finisherScarcity = fround(finisherScarcity + scarcity(finishing));
  }
  // After a move, at most two pieces are left.
  const pairScarcity =
    left.length < 2
      ? 0
      : scarcity(Math.max(roomBeside(empty, left[0], left[1]), roomBeside(empty, left[1], left[0])));

  let index = start;
  features[index++] = Math.min(points, 256) / 64;
  features[index++] = streak / rules.highestStreak;
  features[index++] = nextStuck * 4;
  features[index++] = nextScarcity * 4;
  features[index++] = left.length / 2;
  features[index++] = cells / 8;
  features[index++] = stuck;
  features[index++] = pieceScarcity;
  features[index++] = finishers;
  features[index++] = finisherScarcity;
  features[index++] = wedged / 4;
  features[index++] = Number(stuck > 0 && finishers === 0);
  features[index++] = pairScarcity;
  features[index++] = Number(pairScarcity === 1 && finishers === 0);
  return index;
}

/**
 * The most places for `stencil` once `placed` has taken its first or last place; 0 if that has none.
 * @param {Int32Array} empty
 * @param {Stencil} placed
 * @param {Stencil} stencil
 */
function roomBeside(empty, placed, stencil) {
  if (placed.countPlaces(empty) === 0) return 0;
  const first = stencil.countPlaces(afterFirst(placed, empty, spare));
  return Math.max(first, stencil.countPlaces(afterLast(placed, empty, spare)));
}
