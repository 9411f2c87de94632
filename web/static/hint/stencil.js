import { count, newRows } from "./rows.js";

/** @import { Piece } from "../engine/piece.js" */

/** A piece, prepared for laying on boards of one size. */
export class Stencil {
  /**
   * @param {Piece} piece
   * @param {number} size
   */
  constructor({ picture, cells, height, width }, size) {
    this.picture = picture;
    this.cells = cells.length;
    this.height = height;
    this.width = width;
    this.lastRow = size - height;
    this.downs = Int32Array.from(cells, ([row]) => row);
    this.acrosses = Int32Array.from(cells, ([, col]) => col);
    /** Its cells when placed at the top left, and how many lie in each of its columns. */
    this.rows = newRows();
    this.columnCounts = new Int32Array(width);
    for (const [row, col] of cells) {
      this.rows[row] |= 1 << col;
      this.columnCounts[col]++;
    }
  }

  /**
   * The columns of one row at which the piece's corner may go: those from which each of its cells is empty.
   * @param {Int32Array} empty
   * @param {number} row at most `lastRow`
   */
  placesInRow(empty, row) {
    const { cells, downs, acrosses } = this;
    let places = -1;
    for (let cell = 0; cell < cells; cell++) places &= empty[row + downs[cell]] >> acrosses[cell];
    return places;
  }

  /** @param {Int32Array} empty */
  countPlaces(empty) {
    let total = 0;
    for (let row = 0; row <= this.lastRow; row++) total += count(this.placesInRow(empty, row));
    return total;
  }

  /**
   * Fill the cells that the piece covers at (row, col).
   * @param {Int32Array} empty
   * @param {number} row
   * @param {number} col
   */
  fill(empty, row, col) {
    for (let down = 0; down < this.height; down++) empty[row + down] &= ~(this.rows[down] << col);
  }
}
