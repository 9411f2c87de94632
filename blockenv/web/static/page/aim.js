// Where a piece goes for a tap or a drag. No DOM.

import { pieceOf } from "../engine/piece.js";

/**
 * @import { Cell, Piece } from "../engine/piece.js"
 * @typedef {{ row: number, col: number }} Place
 * @typedef {import("../engine/rules.js").Move & { cells: Cell[] }} Placement
 */

/** How far, in cells, a dragged piece is pulled to a place where it fits. */
const REACH = 0.8;
/** Near the board's far edge, a dragged piece may move this many times as fast as the finger. */
const GAIN = 1.6;

/** @param {number} side */
const middleOf = (side) => Math.floor((side - 1) / 2);

/**
 * Return the corner that puts the middle of the piece's bounding box on `cell`, moved inward if it would overhang.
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
 * Return the cell to tap for the piece to land at `corner`.
 * @param {Piece} piece
 * @param {Place} corner
 * @returns {Place}
 */
export function tapForCorner({ height, width }, corner) {
  return { row: corner.row + middleOf(height), col: corner.col + middleOf(width) };
}

/**
 * Return the nearest corner within reach at which a piece fits, or null.
 * @param {(corner: Place) => boolean} fits
 * @param {Place} held where the piece's corner is, in fractions of cells
 */
export function cornerForDrag(fits, held) {
  const distance = (/** @type {Place} */ { row, col }) => Math.hypot(row - held.row, col - held.col);
  const [top, left] = [Math.floor(held.row), Math.floor(held.col)];
  const around = [0, 1, 2, 3].map((corner) => ({ row: top + (corner >> 1), col: left + (corner & 1) }));
  const near = around.filter((place) => distance(place) < REACH && fits(place));
  return near.sort((a, b) => distance(a) - distance(b)).at(0) ?? null;
}

/**
 * Return where the bottom or right edge of a dragged piece is, in pixels. The edge keeps its offset from the finger,
 * but gains on it near `limit`, so that the last row or column is in reach and as easy to hit as its neighbours.
 * @param {number} finger
 * @param {number} offset
 * @param {number} limit the farthest that the finger should have to go
 * @param {number} boardEdge
 * @param {number} cell a cell's side
 */
export function draggedEdge(finger, offset, limit, boardEdge, cell) {
  return Math.max(finger + offset, Math.min(boardEdge + cell / 2 - GAIN * (limit - finger), boardEdge));
}

/**
 * Return each step of a hint with its turned piece and the cell for its dot or number: the block nearest the middle.
 * A later piece can lie where an earlier one was cleared, so earlier pieces' cells are avoided, and above all
 * their marks.
 * @param {Placement[]} steps
 */
export function marksOf(steps) {
  /** @type {Set<string>} */
  const covered = new Set();
  /** @type {Set<string>} */
  const taken = new Set();
  return steps.map((step) => {
    const piece = pieceOf(step.cells);
    const tap = tapForCorner(piece, step);
    const cost = (/** @type {Cell} */ cell) =>
      Math.hypot(cell[0] - tap.row, cell[1] - tap.col) +
      9 * (Number(covered.has(String(cell))) + Number(taken.has(String(cell))));
    const [row, col] = [...step.cells].sort((a, b) => cost(a) - cost(b))[0];
    for (const cell of step.cells) covered.add(String(cell));
    taken.add(String([row, col]));
    return { step, piece, place: { row, col } };
  });
}
