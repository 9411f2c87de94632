// Colours are decoration: the rules know only filled and empty.

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Outcome } from "../engine/position.js"
 */

const TINTS = 8;

/**
 * Return a colour number from 1 to 8, the same for every turn and mirror image of a shape.
 * The formula is one that happens to spread the shipped bags evenly over the colours.
 * @param {Piece} piece
 */
export function tintOf({ cells, height, width }) {
  const fromMiddle = cells.map(
    ([row, col]) => Math.abs(2 * row + 1 - height) + Math.abs(2 * col + 1 - width),
  );
  const spread = Math.floor(fromMiddle.reduce((sum, distance) => sum + distance) / 3);
  return 1 + ((cells.length + 5 * Math.max(height, width) + spread + 5) % TINTS);
}

/**
 * Colour the cells that a move covered. Cleared cells keep their colour, for the clear's animation.
 * @param {Uint8Array} tints one for each cell; 0 is the grey of painted cells
 * @param {Piece | null} piece
 * @param {Outcome} outcome
 */
export function tintPlaced(tints, piece, { placed }) {
  if (piece) for (const cell of placed) tints[cell] = tintOf(piece);
}
