import { parsePiece } from "./piece.js";

/**
 * Rules as Python's `Rules.to_dict()` writes them. Python has checked them.
 * @typedef {object} RulesData
 * @property {number} format
 * @property {string} name
 * @property {string} title
 * @property {number} size
 * @property {string[]} clears
 * @property {[number, number]} [box]
 * @property {number} highest_streak
 * @property {number} line_bonus
 * @property {number} all_clear_bonus
 * @property {number} redeals
 * @property {number | null} par
 * @property {{ picture: string, weight: number }[]} pieces
 *
 * @typedef {import("./piece.js").Piece & { id: number, weight: number }} BagPiece
 * @typedef {{ slot: number, row: number, col: number }} Move
 */

export class Rules {
  /** @param {RulesData} data */
  constructor(data) {
    if (data.format !== 1) throw new RangeError(`rules of format ${data.format} need a newer release`);
    this.data = data;
    this.name = data.name;
    this.title = data.title;
    this.size = data.size;
    this.box = data.clears.includes("boxes") && data.box ? data.box : null;
    this.highestStreak = data.highest_streak;
    this.allClearBonus = data.all_clear_bonus;
    this.redeals = data.redeals;
    this.par = data.par;
    /** @type {BagPiece[]} */
    this.bag = data.pieces.map(({ picture, weight }, id) => ({ ...parsePiece(picture), id, weight }));
    this.boxes = this.box ? tiles(this.size, ...this.box) : [];
    /** Every row, column and box that clears when it is full, as cell numbers (row·size + col). */
    this.regions = [
      ...(data.clears.includes("rows") ? tiles(this.size, 1, this.size) : []),
      ...(data.clears.includes("columns") ? tiles(this.size, this.size, 1) : []),
      ...this.boxes,
    ];
  }

  /**
   * The streak after a move that clears this many regions.
   * @param {number} streak
   * @param {number} lines
   */
  streakAfter(streak, lines) {
    return lines > 0 ? Math.min(streak + 1, this.highestStreak) : 0;
  }

  /**
   * What clearing this many regions at once pays, given the streak before the move.
   * @param {number} streak
   * @param {number} lines
   */
  clearPoints(streak, lines) {
    return this.data.line_bonus * ((lines * (lines + 1)) / 2) * this.streakAfter(streak, lines);
  }

  /** @param {Move} move */
  actionOf({ slot, row, col }) {
    return (slot * this.size + row) * this.size + col;
  }

  /**
   * @param {number} action
   * @returns {Move}
   */
  moveOf(action) {
    const { size } = this;
    return {
      slot: Math.floor(action / size ** 2),
      row: Math.floor(action / size) % size,
      col: action % size,
    };
  }
}

/**
 * The board cut into rectangles, each a list of cell numbers.
 * @param {number} size
 * @param {number} height
 * @param {number} width
 */
function tiles(size, height, width) {
  const across = size / width;
  /** @type {number[][]} */
  const regions = Array.from({ length: (size / height) * across }, () => []);
  for (let cell = 0; cell < size * size; cell++) {
    regions[Math.floor(cell / size / height) * across + Math.floor((cell % size) / width)].push(cell);
  }
  return regions;
}
