import { cellsAt, parsePiece } from "./piece.js";

/**
 * @import { Piece } from "./piece.js"
 * @import { Move, Rules } from "./rules.js"
 */

/**
 * @typedef {object} PositionData a position as JSON
 * @property {unknown} [game]
 * @property {(string | (number | boolean)[])[]} board rows of `#` (filled) and `.` (empty), or of 1 and 0
 * @property {(string | number | null)[]} tray three pictures or numbers in the bag, with null for a used slot
 * @property {number} [streak]
 *
 * @typedef {object} Outcome
 * @property {Position} position after the clears, before any new tray
 * @property {number} points
 * @property {number[]} placed cell numbers (row·size + col) that the piece covered
 * @property {number[][]} lines the cell numbers of each row, column and box that was cleared
 * @property {boolean} allClear
 */

/** What may stand for an empty cell and for a filled one. */
const [EMPTY, FILLED] = [new Set([".", 0, false]), new Set(["#", 1, true])];

/** What a player sees. Nothing changes a position: a move gives a new one. */
export class Position {
  /**
   * @param {Rules} rules
   * @param {Uint8Array} board 1 for each filled cell, row by row
   * @param {(Piece | null)[]} tray
   * @param {number} streak
   */
  constructor(rules, board = new Uint8Array(rules.size ** 2), tray = [null, null, null], streak = 0) {
    this.rules = rules;
    this.board = board;
    this.tray = tray;
    this.streak = streak;
  }

  /**
   * Check a position that comes from outside. Throws a RangeError that names the mistake.
   * @param {Rules} rules
   * @param {PositionData} data
   */
  static fromJSON(rules, data) {
    const { size, highestStreak } = rules;
    const { board, tray } = data ?? {};
    const streak = data?.streak ?? 0;
    const isRow = (/** @type {any} */ row) =>
      row?.length === size && Array.from(row).every((mark) => EMPTY.has(mark) || FILLED.has(mark));
    if (!Array.isArray(board) || board.length !== size || !Array.from(board).every(isRow)) {
      throw new RangeError(`the board must be ${size} rows of ${size} cells, each "#" or ".", or 1 or 0`);
    }
    if (!Array.isArray(tray) || tray.length !== 3) throw new RangeError("the tray must have three slots");
    if (!Number.isInteger(streak) || streak < 0 || streak > highestStreak) {
      throw new RangeError(`the streak must be a whole number from 0 to ${highestStreak}`);
    }
    const cells = Uint8Array.from(
      board.flatMap((row) => [...row]),
      (mark) => Number(FILLED.has(mark)),
    );
    const pieces = Array.from(tray, (held) =>
      held === null ? null : (typeof held === "number" && rules.bag[held]) || parsePiece(held),
    );
    return new Position(rules, cells, pieces, streak);
  }

  toJSON() {
    const { name, size } = this.rules;
    const marks = Array.from(this.board, (filled) => (filled ? "#" : ".")).join("");
    return {
      game: name,
      board: Array.from({ length: size }, (_, row) => marks.slice(row * size, (row + 1) * size)),
      tray: this.tray.map((piece) => piece?.picture ?? null),
      streak: this.streak,
    };
  }

  /** @param {{ board?: Uint8Array, tray?: (Piece | null)[], streak?: number }} changes */
  with({ board = this.board, tray = this.tray, streak = this.streak }) {
    return new Position(this.rules, board, tray, streak);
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
    const position = new Position(rules, board, tray, rules.streakAfter(this.streak, lines.length));
    return { position, points: placed.length + bonus, placed, lines, allClear };
  }
}
