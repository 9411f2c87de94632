// Once some cells are known to be empty, the rest are tiles, unless something is only drawn over them:
// a glow, a score, a spark or a hint's mark.

import { distance } from "./colours.js";
import { mean, median, quantile } from "./lists.js";
import { clamp } from "./picture.js";

/**
 * @import { Cell } from "./cells.js"
 * @import { Colour } from "./colours.js"
 */

/**
 * @param {Cell[]} cells
 * @param {Cell[]} empties
 * @param {Colour[]} tints the colours of the tray's pieces
 * @returns {{ filled: boolean, doubtful: boolean }[]} for each cell
 */
export function judge(cells, empties, tints) {
  const plain = empties.map(({ colour }) => colour);
  const fromEmpty = (/** @type {Colour} */ colour) =>
    plain.reduce((least, empty) => Math.min(least, distance(colour, empty)), Infinity);
  const others = cells.filter((cell) => !empties.includes(cell));
  const usual = median(others.map(({ colour }) => fromEmpty(colour)));
  const least = clamp(0.3 * usual, 25, 45);

  const unevenness = (/** @type {Cell} */ { colour, face }) =>
    mean(face.map((each) => distance(each, colour)));
  const rough = 1.5 * median(others.map(unevenness));

  /** @param {Cell} cell whether the empty colour shows all around it, well inside its sides */
  function isSmall({ colour, rings }) {
    const near = Math.min(60, 0.45 * fromEmpty(colour));
    const spokes = rings[0].map((_, spoke) => rings.some((ring) => fromEmpty(ring[spoke]) < near));
    return mean(spokes.map(Number)) > 0.7;
  }
  const small = others.filter(isSmall);
  const likeTray = (/** @type {Cell} */ { colour }) => tints.some((tint) => distance(tint, colour) < 20);
  const marks = small.length === others.length && small.some(likeTray) ? [] : small;

  return cells.map((cell) => {
    if (empties.includes(cell)) return { filled: false, doubtful: false };
    const { colour, face, rings } = cell;
    const contrast = fromEmpty(colour);
    const bare = mean(face.map((each) => Number(fromEmpty(each) < 0.3 * contrast)));
    const unique =
      !likeTray(cell) && others.every((other) => other === cell || distance(other.colour, colour) > 20);
    const blotchy = unique && unevenness(cell) > Math.max(rough, 0.3 * contrast);
    const faded = blotchy && quantile(rings[1].map(fromEmpty), 0.3) < Math.min(90, 0.45 * usual);
    const overlaid = marks.includes(cell) || bare > 0.3 || faded;
    return {
      filled: contrast > (likeTray(cell) ? 20 : least) && !overlaid,
      doubtful: overlaid || blotchy || bare > 0.15 || Math.abs(Math.log(contrast / least)) < 0.35,
    };
  });
}
