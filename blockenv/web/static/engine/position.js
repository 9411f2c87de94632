import { cellsAt, LARGEST_SIDE } from "./piece.js";
import { readPosition } from "./reading.js";

/**
 * @import { Piece } from "./piece.js"
 * @import { Move, Rules } from "./rules.js"
 */

/**
 * @typedef {object} PositionData a position as JSON
 * @property {unknown} [game]
 * @property {(string | (number | boolean)[])[]} board rows of `#` (filled) and `.` (empty), or of 1 and 0
 * @property {(string | string[] | number | (number | boolean)[][] | null)[]} tray pictures, lists of rows, ids
 *   or matrices of 0 and 1, with null for a used slot
 * @property {PositionData["tray"]} [preview] in rules that have one, the pieces that will refill the tray
 * @property {number} [streak]
 * @property {number} [grace]
 *
 * @typedef {object} Outcome
 * @property {Position} position after the clears, before anything is dealt
 * @property {number} points
 * @property {number[]} placed cell numbers (row·size + col) that the piece covered
 * @property {number[][]} lines the cell numbers of each row, column and box that was cleared
 * @property {boolean} allClear
 */

/**
 * A piece as the core takes it.
 * @param {Piece | null} piece
 */
export function pieceRecord(piece) {
  const picture = new Uint8Array(LARGEST_SIDE ** 2);
  for (const [row, col] of piece?.cells ?? []) picture[row * LARGEST_SIDE + col] = 1;
  return { picture };
}

/** What a player sees. Nothing changes a position: a move gives a new one. The core applies the rules. */
export class Position {
  /** @type {Map<string, number[]>} for each piece asked about, 1 at each cell where it may go */
  #placements = new Map();

  /**
   * @param {Rules} rules
   * @param {Uint8Array} board 1 for each filled cell, row by row
   * @param {(Piece | null)[]} tray
   * @param {number} streak
   * @param {number} grace how many moves with no clear the streak can still survive
   * @param {Piece[]} preview the pieces that will refill the tray, in order
   */
  constructor(
    rules,
    board = new Uint8Array(rules.size ** 2),
    tray = Array(rules.traySize).fill(null),
    streak = 0,
    grace = streak > 0 ? rules.settings.streak_grace : 0,
    preview = [],
  ) {
    this.rules = rules;
    this.board = board;
    this.tray = tray;
    this.streak = streak;
    this.grace = grace;
    this.preview = preview;
  }

  /**
   * Check a position that comes from outside. Throws a RangeError that names the mistake.
   * @param {Rules} rules
   * @param {PositionData} data
   */
  static fromJSON(rules, data) {
    const { board, tray, streak, grace, preview } = readPosition(rules, data);
    return new Position(rules, board, tray, streak, grace, preview);
  }

  toJSON() {
    const { name, size } = this.rules;
    const marks = Array.from(this.board, (filled) => (filled ? "#" : ".")).join("");
    return {
      game: name,
      board: Array.from({ length: size }, (_, row) => marks.slice(row * size, (row + 1) * size)),
      tray: this.tray.map((piece) => piece?.picture ?? null),
      ...(this.rules.preview > 0 ? { preview: this.preview.map((piece) => piece.picture) } : {}),
      streak: this.streak,
      ...(this.rules.highestGrace > 0 ? { grace: this.grace } : {}),
    };
  }

  /**
   * A streak that begins here gets the rules' usual grace, and one that ends loses its grace.
   * @param {{ board?: Uint8Array, tray?: (Piece | null)[], preview?: Piece[], streak?: number, grace?: number }} changes
   */
  with({ board = this.board, tray = this.tray, preview = this.preview, streak = this.streak, grace }) {
    const kept = grace ?? (this.streak > 0 ? this.grace : this.rules.settings.streak_grace);
    return new Position(this.rules, board, tray, streak, streak > 0 ? kept : 0, preview);
  }

  /**
   * Call one of the core's functions on this position. What it leaves in the core holds until the next call.
   * @param {string} name
   * @param {{ action?: number, task?: number, tray?: object[] }} [fields] more of the core's `position` record
   */
  run(name, fields) {
    const { board, streak, grace, rules } = this;
    const tray = [...this.tray, ...this.preview].map(pieceRecord);
    rules.core.write("position", { board, state: { streak, grace }, tray, ...fields });
    rules.core.run(name);
    return rules.core.view("result");
  }

  /**
   * @param {Piece} piece
   * @param {number} turn
   */
  #placementsOf(piece, turn) {
    const key = `${piece.picture} ${turn}`;
    const action = this.rules.actionOf({ slot: 0, row: 0, col: 0, turn });
    /** @type {number[]} */
    const marks =
      this.#placements.get(key) ??
      Array.from(this.run("find_placements", { tray: [pieceRecord(piece)], action }).board);
    this.#placements.set(key, marks);
    return marks;
  }

  /**
   * @param {Piece} piece
   * @param {number} row
   * @param {number} col
   * @param {number} turn of turns that give the same shape, only the lowest fits
   */
  fits(piece, row, col, turn = 0) {
    const { size, turns } = this.rules;
    const isCell = [row, col].every((each) => Number.isInteger(each) && each >= 0 && each < size);
    return isCell && turns.includes(turn) && this.#placementsOf(piece, turn)[row * size + col] === 1;
  }

  /** @param {Piece} piece */
  hasRoom(piece) {
    return this.rules.turns.some((turn) => this.#placementsOf(piece, turn).includes(1));
  }

  /** @param {Move} move */
  isLegal({ slot, row, col, turn }) {
    const piece = this.tray[slot];
    return piece ? this.fits(piece, row, col, turn) : false;
  }

  /** In action order. */
  legalMoves() {
    const length = this.rules.turns.length * this.tray.length * this.board.length;
    return Array.from({ length }, (_, action) => this.rules.moveOf(action)).filter((move) =>
      this.isLegal(move),
    );
  }

  /** Whether no piece in the tray has a legal move. */
  get dead() {
    return !this.tray.some((piece) => piece && this.hasRoom(piece));
  }

  /** Whether all the pieces left in the tray can be placed, in some order. */
  canPlaceWhole() {
    return this.run("fits_whole").count === 1;
  }

  /**
   * The regions that are full, each a list of cell numbers.
   * @returns {number[][]}
   */
  fullLines() {
    const { count } = this.run("find_full_regions");
    /** @type {Uint8Array[]} */
    const regions = count > 0 ? this.rules.core.view("regions").cells.slice(0, count) : [];
    return regions.map((marks) => [...marks.keys()].filter((cell) => marks[cell]));
  }

  /**
   * Throws a RangeError for an illegal move.
   * @param {Move} move
   * @returns {Outcome}
   */
  after(move) {
    const { rules } = this;
    const piece = this.tray[move.slot];
    if (!piece || !this.isLegal(move)) {
      const turn = move.turn ? ` with turn ${move.turn}` : "";
      throw new RangeError(`slot ${move.slot} cannot go to row ${move.row}, column ${move.col}${turn}`);
    }
    const placed = cellsAt(piece, move).map(([row, col]) => row * rules.size + col);
    const filled = this.board.slice();
    for (const cell of placed) filled[cell] = 1;
    const lines = this.with({ board: filled }).fullLines();

    const { points, board: marks } = this.run("play", { action: rules.actionOf(move) });
    const { streak, grace } = rules.core.view("position").state;
    const board = marks.slice(0, filled.length);
    const [next = null, ...preview] = this.preview;
    const tray = this.tray.map((held, slot) => (slot === move.slot ? next : held));
    const position = new Position(rules, board, tray, streak, grace, preview);
    return { position, points, placed, lines, allClear: !board.includes(1) };
  }
}
