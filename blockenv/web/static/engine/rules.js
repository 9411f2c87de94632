import { Core } from "./core.js";
import { parsePiece } from "./piece.js";
import { pieceRecord, Position } from "./position.js";

/**
 * Rules as Python's `Rules.to_dict()` writes them. Python has checked them. A key at its default may be absent.
 * @typedef {Record<string, any> & { size: number, pieces: { picture: string, weight: number }[] }} RulesData
 *
 * @typedef {import("./piece.js").Piece & { id: number, weight: number }} BagPiece
 * @typedef {{ slot: number, row: number, col: number, turn?: number }} Move `turn` is in rules with turning only
 */

/** A game's settings, and a core that plays by them. */
export class Rules {
  /**
   * Rejects if the core cannot run here.
   * @param {RulesData} data
   */
  static async load(data) {
    return new Rules(data, await Core.start());
  }

  #core;

  /**
   * @param {RulesData} data
   * @param {Core} core
   */
  constructor(data, core) {
    if (data.format !== 1) throw new RangeError(`rules of format ${data.format} need a newer release`);
    this.#core = core;
    this.data = data;
    /** @type {RulesData} `data`, with the default of each number and switch that it leaves out */
    this.settings = { ...core.tables.defaults, ...data };
    /** @type {string} */
    this.name = data.name;
    /** @type {string} */
    this.title = data.title;
    this.size = data.size;
    /** @type {number} */
    this.traySize = this.settings.tray_size;
    /** @type {number} How many coming pieces the player sees. */
    this.preview = this.settings.preview;
    /** Whether a slot is refilled after each move. */
    this.refills = data.refill === "move";
    this.turning = Boolean(data.turning);
    /** The clockwise quarter turns that a move may have. */
    this.turns = this.turning ? [0, 1, 2, 3] : [0];
    /** @type {[number, number] | null} */
    this.box = data.box ?? null;
    /** @type {number | null} */
    this.par = data.par;
    /** @type {BagPiece[]} */
    this.bag = data.pieces.map(({ picture, weight }, id) => ({ ...parsePiece(picture), id, weight }));
    /** The first board: 1 for each filled cell, row by row. */
    this.start = Uint8Array.from(data.start?.join("") ?? ".".repeat(data.size ** 2), (mark) =>
      Number(mark === "#"),
    );
    core.write("game", { rules: this.#record() });
    core.run("prepare");
    const prepared = core.view("game").rules;
    /** @type {number} */
    this.highestStreak = prepared.highest_streak;
    /** @type {number} Where this is 0, nothing shows a grace. */
    this.highestGrace = prepared.highest_grace;
    this.streakMultiplies = Boolean(prepared.streak_multiplies);
    this.allFit = Boolean(prepared.all_fit);
    /** Every row, column and box that clears when it is full, as cell numbers (row·size + col). */
    this.regions = new Position(this, this.start.slice().fill(1)).fullLines();
    this.boxes = this.box ? this.regions.slice(-(this.size ** 2) / (this.box[0] * this.box[1])) : [];
  }

  get core() {
    return this.#core;
  }

  /** @param {Move} move */
  actionOf({ slot, row, col, turn = 0 }) {
    return ((turn * this.traySize + slot) * this.size + row) * this.size + col;
  }

  /**
   * @param {number} action
   * @returns {Move}
   */
  moveOf(action) {
    const { size, traySize } = this;
    const group = Math.floor(action / size ** 2);
    return {
      slot: this.turning ? group % traySize : group,
      row: Math.floor(action / size) % size,
      col: action % size,
      ...(this.turning ? { turn: Math.floor(group / traySize) } : {}),
    };
  }

  /** The fields of the core's rules that `prepare` starts from. A plain key is copied by its name. */
  #record() {
    const { settings, bag, box } = this;
    const { records, region_kinds: kinds } = this.#core.tables;
    const { fields } = records.game.layout.fields.rules[1];
    return {
      ...Object.fromEntries(Object.entries(settings).filter(([key]) => typeof fields[key]?.[1] === "string")),
      refills: this.refills,
      all_fit: settings.redeal_until === "all-fit",
      listed_lines: settings.line_points?.length ?? 0,
      line_steps: settings.line_points ?? [],
      region_kinds: settings.clears.length,
      clears: settings.clears.map((/** @type {string} */ kind) => kinds.indexOf(kind)),
      box: box ?? [],
      piece_count: bag.length,
      bag: bag.map((piece) => ({ ...pieceRecord(piece), weight: piece.weight })),
    };
  }
}
