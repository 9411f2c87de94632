// A label or a faint side can hide part of a piece from `blobs.js`. This adds the tiles that were left out.

import { distance } from "./colours.js";
import { LARGEST_SIDE, WHOLE, has } from "./cut.js";
import { mean, range } from "./lists.js";

/** @import { Shape } from "./shapes.js" */

/** What a shape loses if something solid that is not like its tiles touches it: it may be part of a piece. */
const CROWDED = 1.2;

/**
 * A shape with every neighbouring cell that looks like one of its tiles, and with theirs in turn.
 * @param {Shape} shape
 * @returns {Shape[]} nothing if it grows too large for a piece
 */
export function grown(shape) {
  const { cut, background, contrast, split } = shape;
  const model = cut.samples(shape.tiles[0], WHOLE);
  const solid = range(model.length).filter((at) => distance(model[at], background) > 0.6 * contrast);
  const isTile = (/** @type {number[]} */ cell) => {
    const samples = cut.samples(cell, WHOLE);
    /** @type {(test: (at: number) => boolean) => number} */
    const share = (test) => mean(solid.map((at) => Number(test(at))));
    return (
      share((at) => distance(samples[at], model[at]) < 0.33 * contrast) > 0.45 &&
      share((at) => distance(samples[at], background) < 0.3 * contrast) < 0.2
    );
  };
  const isSolid = (/** @type {number[]} */ cell) =>
    mean(cut.face(cell).map((colour) => Number(distance(colour, background) > 0.8 * split))) > 0.8;

  const [tiles, tried] = [[...shape.tiles], [...shape.tiles]];
  let score = shape.score;
  for (const [row, col] of tiles) {
    for (const cell of range(9).map((at) => [row + Math.floor(at / 3) - 1, col + (at % 3) - 1])) {
      if (has(tried, cell[0], cell[1])) continue;
      tried.push(cell);
      if (isTile(cell)) tiles.push(cell);
      else if (isSolid(cell)) score = shape.score - CROWDED;
    }
    if ([0, 1].some((axis) => new Set(tiles.map((tile) => tile[axis])).size > LARGEST_SIDE)) return [];
  }
  return [{ ...shape, ...cut.outline(tiles), tiles, score }];
}
