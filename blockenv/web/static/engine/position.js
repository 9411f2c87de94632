import { cellsAt } from "./piece.js";
import { readPosition } from "./reading.js";

/**
 * @import { Piece } from "./piece.js"
 * @import { Move, Rules } from "./rules.js"
 */

/**
 * @typedef {object} PositionData a position as JSON
 * @property {unknown} [game]
 * @property {(string | (number | boolean)[])[]} board rows of `#` (filled) and `.` (empty), or of 1 and 0
 * @property {(string | number | (number | boolean)[][] | null)[]} tray three pictures, numbers in the bag or
 *   matrices of 0 and 1, with null for a used slot
 * @property {number} [streak]
 * @property {number} [grace]
 *
 * @typedef {object} Outcome
 * @property {Position} position after the clears, before any new tray
 * @property {number} points
 * @property {number[]} placed cell numbers (row·size + col) that the piece covered
 * @property {number[][]} lines the cell numbers of each row, column and box that was cleared
 * @property {boolean} allClear
 */

/** What a player sees. Nothing changes a position: a move gives a new one. */
export class Position {
  /**
   * @param {Rules} rules
   * @param {Uint8Array} board 1 for each filled cell, row by row
   * @param {(Piece | null)[]} tray
   * @param {number} streak
   * @param {number} grace how many moves with no clear the streak can still survive
   */
  constructor(
    rules,
    board = new Uint8Array(rules.size ** 2),
    tray = [null, null, null],
    streak = 0,
    grace = streak > 0 ? rules.streakGrace : 0,
  ) {
    this.rules = rules;
    this.board = board;
    this.tray = tray;
    this.streak = streak;
    this.grace = grace;
  }

  /**
   * Check a position that comes from outside. Throws a RangeError that names the mistake.
   * @param {Rules} rules
   * @param {PositionData} data
   */
  static fromJSON(rules, data) {
    const { board, tray, streak, grace } = readPosition(rules, data);
    return new Position(rules, board, tray, streak, grace);
  }

  toJSON() {
    const { name, size } = this.rules;
    const marks = Array.from(this.board, (filled) => (filled ? "#" : ".")).join("");
    return {
      game: name,
      board: Array.from({ length: size }, (_, row) => marks.slice(row * size, (row + 1) * size)),
      tray: this.tray.map((piece) => piece?.picture ?? null),
      streak: this.streak,
      ...(this.rules.highestGrace > 0 ? { grace: this.grace } : {}),
    };
  }

  /**
   * A streak that begins here gets the rules' usual grace, and one that ends loses its grace.
   * @param {{ board?: Uint8Array, tray?: (Piece | null)[], streak?: number, grace?: number }} changes
   */
  with({ board = this.board, tray = this.tray, streak = this.streak, grace }) {
    const kept = grace ?? (this.streak > 0 ? this.grace : this.rules.streakGrace);
    return new Position(this.rules, board, tray, streak, streak > 0 ? kept : 0);
  }

  /**
   * @param {Piece} piece
   * @param {number} row
   * @param {number} col
   */
  fits(piece, row, col) {
    const { size } = this.rules;
    if (row < 0 || col < 0 || row + piece.height > size || col + piece.width > size) return false;
    return piece.cells.every(([down, across]) => this.board[(row + down) * size + col + across] === 0);
  }

  /** @param {Piece} piece */
  hasRoom(piece) {
    const { size } = this.rules;
    return this.board.some((_, cell) => this.fits(piece, Math.floor(cell / size), cell % size));
  }

  /** @param {Move} move */
  isLegal({ slot, row, col }) {
    const piece = this.tray[slot];
    return piece ? this.fits(piece, row, col) : false;
  }

  /** In action order. */
  legalMoves() {
    const moves = Array.from({ length: 3 * this.board.length }, (_, action) => this.rules.moveOf(action));
    return moves.filter((move) => this.isLegal(move));
  }

  /** Whether no piece in the tray has a legal move. */
  get dead() {
    return !this.tray.some((piece) => piece && this.hasRoom(piece));
  }

  /**
   * Whether some order and places of the pieces left in the tray place them all.
   * @returns {boolean}
   */
  canPlaceWhole() {
    if (this.tray.filter(Boolean).length === 1) return !this.dead;
    return (
      !this.tray.some(Boolean) || this.legalMoves().some((move) => this.after(move).position.canPlaceWhole())
    );
  }

  /** The regions that are full, each a list of cell numbers. */
  fullLines() {
    return this.rules.regions.filter((region) => region.every((cell) => this.board[cell]));
  }

  /**
   * @param {Move} move
   * @returns {Outcome}
   */
  after(move) {
    const { rules } = this;
    const piece = this.tray[move.slot];
    if (!piece || !this.isLegal(move)) {
      throw new RangeError(`slot ${move.slot} cannot go to row ${move.row}, column ${move.col}`);
    }
    const placed = cellsAt(piece, move).map(([row, col]) => row * rules.size + col);
    const board = this.board.slice();
    for (const cell of placed) board[cell] = 1;
    const lines = this.with({ board }).fullLines();
    for (const cell of lines.flat()) board[cell] = 0;
    const allClear = !board.includes(1);
    const bonus = rules.clearPoints(this.streak, lines.length) + (allClear ? rules.allClearBonus : 0);
    const tray = this.tray.map((held, slot) => (slot === move.slot ? null : held));
    const streak = rules.streakAfter(this.streak, lines.length, this.grace);
    const grace = rules.graceAfter(this.grace, lines.length, tray.filter(Boolean).length);
    const position = new Position(rules, board, tray, streak, grace);
    return { position, points: placed.length + bonus, placed, lines, allClear };
  }
}
