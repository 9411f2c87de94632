// Where a piece goes for a tap or a drag. No DOM.

/**
 * @import { Cell, Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @typedef {{ row: number, col: number }} Place
 * @typedef {import("../engine/rules.js").Move & { cells: Cell[] }} Placement
 */

/** How far, in cells, a dragged piece is pulled to a place where it fits. */
const REACH = 0.8;
/** Pixels between a finger and the bottom of the piece that it carries, where there is room. */
const LIFT = 44;
/** Where there is not, the piece moves this many times as fast as the finger. */
const GAIN = 1.6;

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

/**
 * Where the bottom of a piece is while a finger carries it. It rides above the finger, but catches up near the
 * foot of the board, so that the last row is as easy to hit as its neighbours. All in pixels from the window's top.
 * @param {number} finger
 * @param {number} floor the lowest that the finger should have to go
 * @param {number} foot of the board
 * @param {number} cell a cell's height
 */
export function liftedBottom(finger, floor, foot, cell) {
  return Math.max(finger - LIFT, Math.min(foot + cell / 2 - GAIN * (floor - finger), foot));
}

/**
 * Where each step of a hint has its mark. A single step has a dot on the cell to tap. Those of a plan have their
 * number on a block of their own, since a later piece can lie where an earlier one was cleared.
 * @param {Position} position
 * @param {Placement[]} steps
 */
export function marksOf({ tray }, steps) {
  /** @type {Set<string>} */
  const taken = new Set();
  return steps.map((step) => {
    const piece = /** @type {Piece} */ (tray[step.slot]);
    const tap = tapForCorner(piece, step);
    if (steps.length === 1) return { step, piece, place: tap };
    const cost = (/** @type {Cell} */ cell) =>
      Math.hypot(cell[0] - tap.row, cell[1] - tap.col) + (taken.has(String(cell)) ? 9 : 0);
    const [row, col] = [...step.cells].sort((a, b) => cost(a) - cost(b))[0];
    taken.add(String([row, col]));
    return { step, piece, place: { row, col } };
  });
}
