import { Position } from "./position.js";

/**
 * @import { Move, Rules } from "./rules.js"
 */

/**
 * @param {unknown} value
 * @returns {value is number}
 */
export function isBoardNumber(value) {
  return Number.isSafeInteger(value) && Number(value) >= 1;
}

/** One game: a position, and the trays that its board number deals. */
export class Game {
  score = 0;
  /** @type {number[]} */
  actions = [];
  #traysDealt = 0;

  /**
   * @param {Rules} rules
   * @param {number} boardNumber
   * @param {Position} start an empty tray is dealt at once, and with a refill so is any other piece that it lacks
   */
  constructor(rules, boardNumber, start = new Position(rules, rules.start.slice())) {
    if (!isBoardNumber(boardNumber))
      throw new RangeError("a board number is a whole number from 1 to 2^53 − 1");
    this.rules = rules;
    this.boardNumber = boardNumber;
    // A start's own pieces count as dealt, as they do in Python.
    if (start.tray.some(Boolean)) this.#traysDealt = 1 + start.preview.length;
    this.position = this.#refilled(start);
  }

  get over() {
    return this.position.dead;
  }

  /**
   * An illegal move throws a RangeError and leaves the game as it was.
   * @param {Move} move
   */
  play(move) {
    const outcome = this.position.after(move);
    this.position = this.#refilled(outcome.position);
    this.score += outcome.points;
    this.actions.push(this.rules.actionOf(move));
    return outcome;
  }

  /** @param {Position} position */
  #refilled(position) {
    const { core, bag, refills, traySize, preview: shown } = this.rules;
    if (position.tray.some(Boolean) && !refills) return position;
    // No deal depends on the pieces in view, so each goes to the core as id 0.
    const seen = [...position.tray, ...position.preview];
    const held = Array.from({ length: traySize + shown }, (_, index) =>
      seen[index] ? 0 : core.tables.no_piece,
    );
    core.write("dealer", {
      board_number: this.boardNumber,
      trays: this.#traysDealt,
      tray: held.slice(0, traySize),
      preview: held.slice(traySize),
    });
    position.run("deal_tray");
    const dealer = core.view("dealer");
    this.#traysDealt = dealer.trays;
    return position.with({
      tray: position.tray.map((piece, slot) => piece ?? bag[dealer.tray[slot]]),
      preview: Array.from(
        { length: shown },
        (_, index) => position.preview[index] ?? bag[dealer.preview[index]],
      ),
    });
  }
}
