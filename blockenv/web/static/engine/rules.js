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
 * @property {number[]} [line_points]
 * @property {boolean} [streak_multiplies]
 * @property {number} [streak_bonus]
 * @property {number} [streak_grace]
 * @property {number} [grace_per_piece]
 * @property {number} all_clear_bonus
 * @property {number} redeals
 * @property {"one-fits" | "all-fit"} [redeal_until]
 * @property {string[]} [start]
 * @property {number | null} par
 * @property {{ picture: string, weight: number }[]} pieces
 *
 * @typedef {import("./piece.js").Piece & { id: number, weight: number }} BagPiece
 * @typedef {{ slot: number, row: number, col: number }} Move
 */

export class Rules {
  /** @param {RulesData} data */
  static async load(data) {
    return new Rules(data);
  }

  /** @param {RulesData} data */
  constructor(data) {
    if (data.format !== 1) throw new RangeError(`rules of format ${data.format} need a newer release`);
    this.data = data;
    this.name = data.name;
    this.title = data.title;
    this.size = data.size;
    this.box = data.clears.includes("boxes") && data.box ? data.box : null;
    this.highestStreak = data.highest_streak;
    this.streakMultiplies = data.streak_multiplies ?? true;
    this.streakBonus = data.streak_bonus ?? 0;
    this.streakGrace = data.streak_grace ?? 0;
    this.gracePerPiece = data.grace_per_piece ?? 0;
    /** Where this is 0, nothing shows a grace. */
    this.highestGrace = this.streakGrace + 2 * this.gracePerPiece;
    this.allClearBonus = data.all_clear_bonus;
    this.redeals = data.redeals;
    this.allFit = data.redeal_until === "all-fit";
    /** The first board: 1 for each filled cell, row by row. */
    this.start = Uint8Array.from(data.start?.join("") ?? ".".repeat(data.size ** 2), (mark) =>
      Number(mark === "#"),
    );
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
   * @param {number} grace
   */
  streakAfter(streak, lines, grace = 0) {
    if (lines > 0) return Math.min(streak + 1, this.highestStreak);
    return grace > 0 ? streak : 0;
  }

  /**
   * The grace after a move that clears this many regions.
   * @param {number} grace
   * @param {number} lines
   * @param {number} piecesLeft in the tray after the move, before any new deal
   */
  graceAfter(grace, lines, piecesLeft) {
    return lines > 0 ? this.streakGrace + this.gracePerPiece * piecesLeft : Math.max(grace - 1, 0);
  }

  /**
   * What clearing this many regions at once pays, given the streak before the move.
   * @param {number} streak
   * @param {number} lines
   */
  clearPoints(streak, lines) {
    if (lines === 0) return 0;
    const { line_points: listed, line_bonus: bonus } = this.data;
    // Only a piece from outside the bag can clear more lines than are listed.
    const pay = listed ? listed[Math.min(lines, listed.length) - 1] : (bonus * lines * (lines + 1)) / 2;
    const reached = this.streakAfter(streak, lines);
    return pay * (this.streakMultiplies ? reached : 1) + this.streakBonus * (reached - 1);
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
