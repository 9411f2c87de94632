// A label or a faint side can hide part of a piece from `blobs.js`. This adds the tiles that were left out.

import { distance } from "./colours.js";
import { mean, range } from "./lists.js";
import { LARGEST_SIDE, WHOLE, has } from "./cut.js";

/**
 * @import { Picture } from "./picture.js"
 * @import { Shape } from "./shapes.js"
 */

/**
 * A shape with every neighbouring cell that looks like one of its tiles, and with theirs in turn.
 * @param {Picture} picture
 * @param {Shape} shape
 * @returns {Shape[]} nothing if it grows too large for a piece
 */
export function grown(picture, shape) {
  const { cut, background, contrast } = shape;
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
  const [tiles, tried] = [[...shape.tiles], [...shape.tiles]];
  for (const [row, col] of tiles) {
    for (const cell of range(9).map((at) => [row + Math.floor(at / 3) - 1, col + (at % 3) - 1])) {
      if (has(tried, cell[0], cell[1])) continue;
      tried.push(cell);
      if (isTile(cell)) tiles.push(cell);
    }
    if ([0, 1].some((axis) => new Set(tiles.map((tile) => tile[axis])).size > LARGEST_SIDE)) return [];
  }
  return [{ ...shape, ...cut.outline(tiles), tiles }];
}
