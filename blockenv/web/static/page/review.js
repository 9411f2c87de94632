// Going through a finished game with the hint: where did the risk rise, and what was better? No DOM.

import { Game } from "../engine/game.js";

/**
 * @import { Position } from "../engine/position.js"
 * @import { Advice } from "../hint/advice.js"
 * @import { Adviser } from "./adviser.js"
 * @import { PlayedGame } from "./played-game.js"
 *
 * @typedef {object} RatedMove
 * @property {number} moves how many came before it
 * @property {Position} position
 * @property {number} action
 * @property {number | null} risk after the best plan that starts with it; null without a trained agent
 * @property {Advice} advice the hint for its position
 * @property {number} loss how much worse it is than the hint's move; Infinity if it lost the tray
 */

const WORST = 3;

export class Review {
  /** @type {RatedMove[]} the last move first */
  rated = [];
  /** @type {Position[]} before each move, and at the end */
  #positions;
  #actions;
  #weights;
  #adviser;

  /**
   * @param {PlayedGame} played
   * @param {Adviser} adviser
   */
  constructor({ game: { rules, boardNumber, actions }, listing }, adviser) {
    const game = new Game(rules, boardNumber);
    this.#positions = [game.position];
    for (const action of actions) {
      game.play(rules.moveOf(action));
      this.#positions.push(game.position);
    }
    this.#actions = actions;
    this.#weights = listing.weights;
    this.#adviser = adviser;
  }

  /** The last tray as it was dealt, and a plan that places it whole if there is one. That is exact. */
  async lastTray() {
    const moves = this.#actions.length - (this.#actions.length % 3);
    const position = this.#positions[moves];
    const advice = await this.#adviser.advise(this.#weights, position, "safe");
    return { moves, position, rescue: advice?.whole ? advice.plan : null };
  }

  get done() {
    return this.rated.length === this.#actions.length;
  }

  /** Rate one more move. The last comes first, so a review that is stopped early still explains the end. */
  async rateNext() {
    const moves = this.#actions.length - 1 - this.rated.length;
    const [position, action] = [this.#positions[moves], this.#actions[moves]];
    const rate = (/** @type {number} */ which) => this.#adviser.rate(this.#weights, position, which);
    const advice = /** @type {Advice} */ (await this.#adviser.advise(this.#weights, position, "safe"));
    let [risk, loss] = [advice.risk, 0];
    if (advice.whole && advice.action !== action) {
      const rating = await rate(action);
      risk = rating.risk;
      // Without a trained agent there is no risk, but whether the tray is lost is still known.
      if (risk === null && !position.after(position.rules.moveOf(action)).position.canPlaceWhole()) risk = 1;
      if (risk === 1) loss = Infinity;
      else if (risk !== null && advice.risk !== null) loss = risk - advice.risk;
      else loss = (await rate(advice.action)).worth - rating.worth;
    }
    this.rated.push({ moves, position, action, risk, advice, loss });
  }

  /** The moves that lost most, the worst first. */
  get worst() {
    const mistakes = this.rated.filter(({ loss }) => loss > 0);
    return mistakes.sort((a, b) => b.loss - a.loss || a.moves - b.moves).slice(0, WORST);
  }

  /** Whether the moves have risks. Without a trained agent they have only an order. */
  get hasRisks() {
    return (
      this.rated.length > 0 && this.rated.every(({ advice }) => advice.risk !== null && !advice.untrained)
    );
  }
}
