// What tells a piece from a button, a slot, an advert or a piece cut into the wrong cells.

import { distance, usualColour } from "./colours.js";
import { WHOLE, has } from "./cut.js";
import { mean, quantile, sum } from "./lists.js";
import { clamp } from "./picture.js";

/**
 * @import { Colour } from "./colours.js"
 * @import { Tiling } from "./shapes.js"
 */

/**
 * About 3 for a clear piece, and 0 or less for what is surely none.
 * @param {Tiling} tiling
 * @param {Colour[]} palette the colours of the board's cells
 */
export function likenessToPiece(tiling, palette) {
  const { cut, tiles, colour, contrast, clutter, skew } = tiling;
  const { outline, seams } = sidesOf(tiling);
  const repeats = repetition(tiling);
  const patterned = clamp((repeats - 0.35) / 0.4, 0, 1);
  const familiar = palette.some((each) => distance(each, colour) < Math.min(25, 0.15 * contrast));
  // Buttons and empty slots are plain rectangles, and slots are faint too.
  const slab = tiles.length === cut.cells.length ? 1 - patterned : 0;
  const faintness = Math.max(0, Math.log(80 / contrast));
  const motley = mean(tiles.map((tile) => distance(usualColour(cut.face(tile)), colour))) / contrast;
  const signs = {
    outline: 2 * outline,
    seams: 0.5 * seams,
    repeats: patterned + 0.3 * repeats,
    familiar: familiar ? 0.3 : 0,
    slab: -slab * ((tiles.length === 1 ? 0.2 : familiar ? 0.5 : 1) + 1.5 * faintness),
    tooMany: -0.25 * Math.max(0, tiles.length - 9),
    strays: -1.5 * strays(tiling),
    motley: -Math.min(0.5, 2 * motley),
    skew: -2 * skew,
    clutter: (-2 * clutter) / contrast,
  };
  return sum(Object.values(signs)) - 0.8;
}

/**
 * Up to 1 each: how sharp a piece's outline is, and how clearly its tiles are parted.
 * @param {Tiling} tiling
 */
function sidesOf({ cut, tiles, contrast }) {
  /** @type {number[][]} */
  const [outer, inner] = [[], []];
  for (const [row, col] of tiles) {
    for (const level of [false, true]) {
      const middle = cut.edge([row, col], level, 0);
      for (const way of [-1, 1]) {
        const side = cut.edge([row, col], level, way / 2);
        const shared = level ? has(tiles, row + way, col) : has(tiles, row, col + way);
        if (shared) inner.push((side - middle) / (side + middle + 0.1 * contrast));
        else outer.push(clamp((side - middle / 2) / (0.45 * contrast), 0, 1));
      }
    }
  }
  return { outline: (mean(outer) + quantile(outer, 0.1)) / 2, seams: mean(inner) };
}

/**
 * From -1 to 1: how much of the pattern on each tile is on the next one too. Plain tiles give 0.
 * @param {Tiling} tiling
 */
function repetition({ cut, tiles, contrast }) {
  const patterns = tiles.map((tile) => {
    const lights = cut.samples(tile, WHOLE).map((colour) => colour[0] + colour[1] + colour[2]);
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
 * How much background shows in the tiles, and how much of anything else in the other cells.
 * @param {Tiling} tiling
 */
function strays({ cut, tiles, background, contrast, split }) {
  const shares = cut.cells.map((cell) => {
    const contrasts = cut.face(cell).map((colour) => distance(colour, background));
    const isTile = tiles.includes(cell);
    return mean(contrasts.map((each) => Number(isTile ? each < 0.7 * split : each > 0.42 * contrast)));
  });
  return mean(shares) + Math.max(...shares) / 2;
}
