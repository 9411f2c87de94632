// Where a piece goes for a tap or a drag. No DOM.

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @typedef {{ row: number, col: number }} Place
 */

/** How far, in cells, a dragged piece is pulled to a place where it fits. */
const REACH = 0.8;

/** @param {number} side */
const middleOf = (side) => Math.floor((side - 1) / 2);

/**
 * The corner that puts the middle of the piece's bounding box on `cell`, moved inward if it would overhang.
 * @param {Piece} piece
 * @param {Place} cell
 * @param {number} size
 * @returns {Place}
 */
export function cornerForTap({ height, width }, cell, size) {
  return {
    row: Math.max(0, Math.min(cell.row - middleOf(height), size - height)),
    col: Math.max(0, Math.min(cell.col - middleOf(width), size - width)),
  };
}

/**
 * The cell to tap for the piece to land at `corner`.
 * @param {Piece} piece
 * @param {Place} corner
 * @returns {Place}
 */
export function tapForCorner({ height, width }, corner) {
  return { row: corner.row + middleOf(height), col: corner.col + middleOf(width) };
}

/**
 * The nearest corner within reach at which the piece fits, or null.
 * @param {Position} position
 * @param {Piece} piece
 * @param {Place} held where the piece's corner is, in fractions of cells
 */
export function cornerForDrag(position, piece, held) {
  const distance = (/** @type {Place} */ { row, col }) => Math.hypot(row - held.row, col - held.col);
  const [top, left] = [Math.floor(held.row), Math.floor(held.col)];
  const around = [0, 1, 2, 3].map((corner) => ({ row: top + (corner >> 1), col: left + (corner & 1) }));
  const near = around.filter(
    (place) => distance(place) < REACH && position.fits(piece, place.row, place.col),
  );
  return near.sort((a, b) => distance(a) - distance(b)).at(0) ?? null;
}
