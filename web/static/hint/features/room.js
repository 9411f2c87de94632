// How much room a board leaves for each shape in the bag. Only the risk network reads these.

import { copyRows, count, newRows } from "../rows.js";
import { afterFirst, afterLast, countSnug, findPlaces } from "./fits.js";
import { countFinishers } from "./lines.js";
import { features, scarcity } from "./sheet.js";

/**
 * @import { Geometry } from "../geometry.js"
 * @import { Stencil } from "../stencil.js"
 */

const { fround, max, min } = Math;
const [RINGS, LONGEST, RECTANGLES] = [3, 6, 15];
const [LARGE_SHAPES, PER_SHAPE, PER_LARGE_SHAPE] = [4, 4, 3];
const [places, runs, spare, first, largestFirst, largestLast] = Array.from({ length: 6 }, newRows);

/**
 * Where the filled cells lie, and the empty rectangles.
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 * @param {number} index
 */
export function writeSpace({ size, whole }, empty, index) {
  const rectangles = index + 1 + RINGS;
  const walls = 1 | (1 << (size - 1));
  features.fill(0, index, rectangles + RECTANGLES);
  features[index] = count(walls & ~empty[0]) + count(walls & ~empty[size - 1]);
  for (let ring = 1; ring <= RINGS; ring++) {
    // The filled cells at least this far from the walls belong to this ring, and not to the one outside it.
    let inside = 0;
    for (let row = ring; row < size - ring; row++)
      inside += count((whole >> ring) & (whole << ring) & ~empty[row]);
    features[index + ring] = inside / 8;
    if (ring > 1) features[index + ring - 1] -= inside / 8;
  }

  copyRows(empty, runs);
  for (let width = 2; width <= LONGEST; width++) {
    for (let row = 0; row < size; row++) runs[row] &= runs[row] >> 1;
    copyRows(runs, spare);
    for (let height = 2; height <= LONGEST; height++) {
      let spaces = 0;
      for (let row = 0; row < size; row++) spaces += count((spare[row] &= spare[row + 1]));
      const short = min(height, width),
        long = max(height, width);
      features[rectangles + ((long - 1) * (long - 2)) / 2 + short - 2] += fround(Math.sqrt(spaces));
    }
  }
  return rectangles + RECTANGLES;
}

/**
 * Four features for every shape, then three more for the shapes with the most cells.
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 * @param {number} index
 */
export function writeShapes({ size, bag, largest, shapeCount }, empty, index) {
  const largeIndex = index + shapeCount * PER_SHAPE;
  const end = largeIndex + min(shapeCount, LARGE_SHAPES) * PER_LARGE_SHAPE;
  features.fill(0, index, end);
  afterFirst(largest, empty, largestFirst);
  afterLast(largest, empty, largestLast);
  for (const { stencil, shape, share } of bag) {
    const at = index + shape * PER_SHAPE;
    features[at] += fround(scarcity(findPlaces(stencil, empty, places)) * share);
    features[at + 1] += fround((countOutOfReach(stencil, empty, size) / 16) * share);
    features[at + 2] += fround(scarcity(countFinishers(stencil, places)) * share);
    features[at + 3] += fround(scarcity(countSnug(stencil, places, false)) * share);
    if (shape >= LARGE_SHAPES) continue;

    const largeAt = largeIndex + shape * PER_LARGE_SHAPE;
    afterFirst(stencil, empty, first);
    const seconds = max(stencil.countPlaces(first), stencil.countPlaces(afterLast(stencil, empty, spare)));
    const thirds = stencil.countPlaces(afterLast(stencil, first, spare));
    const beside = max(stencil.countPlaces(largestFirst), stencil.countPlaces(largestLast));
    features[largeAt] += fround(scarcity(seconds) * share);
    features[largeAt + 1] += fround(scarcity(thirds) * share);
    features[largeAt + 2] += fround(scarcity(beside) * share);
  }
  return end;
}

/**
 * The empty cells that the piece covers from none of `places`.
 * @param {Stencil} stencil
 * @param {Int32Array} empty
 * @param {number} size
 */
function countOutOfReach({ cells, downs, acrosses, lastRow }, empty, size) {
  copyRows(empty, spare);
  for (let row = 0; row <= lastRow; row++) {
    for (let cell = 0; cell < cells; cell++) spare[row + downs[cell]] &= ~(places[row] << acrosses[cell]);
  }
  let total = 0;
  for (let row = 0; row < size; row++) total += count(spare[row]);
  return total;
}
