import { Position } from "./position.js";

/** @import { Move, Rules } from "./rules.js" */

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
   * @param {Position} start an empty tray is dealt at once
   */
  constructor(rules, boardNumber, start = new Position(rules, rules.start.slice())) {
    if (!isBoardNumber(boardNumber))
      throw new RangeError("a board number is a whole number from 1 to 2^53 − 1");
    this.rules = rules;
    this.boardNumber = boardNumber;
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
    if (position.tray.some(Boolean)) return position;
    const { core, bag } = this.rules;
    core.write("dealer", { board_number: this.boardNumber, trays: this.#traysDealt++ });
    position.run("deal_tray");
    const tray = Array.from(core.view("dealer").tray, (id) => bag[id]);
    return position.with({ tray });
  }
}
