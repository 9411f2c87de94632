/**
 * @import { Afterstate } from "./afterstate.js"
 * @typedef {Afterstate & { rating: number, actions: number[] }} Plan
 */

/** The best few distinct boards that a search has met, lowest rating first. */
export class Ranking {
  /** @type {Plan[]} */
  plans = [];

  /** @param {number} width the most that it keeps */
  constructor(width) {
    this.width = width;
  }

  /**
   * Keep a copy if it is good enough. Among equal ratings the first comer leads, and of two ways to one board
   * the one with more points stays.
   * @param {number} rating
   * @param {Afterstate} afterstate
   * @param {number[]} actions
   */
  offer(rating, { empty, streak, points }, actions) {
    const { plans, width } = this;
    if (plans.length === width && rating > plans[width - 1].rating) return;
    let rank = this.#firstRankOf(rating);
    while (rank < plans.length && plans[rank].rating === rating && !sameRows(plans[rank].empty, empty))
      rank++;
    const known = rank < plans.length && plans[rank].rating === rating;
    if (known ? points <= plans[rank].points : rank === width) return;
    plans.splice(rank, Number(known), {
      empty: empty.slice(),
      streak,
      points,
      rating,
      actions: actions.slice(),
    });
    if (plans.length > width) plans.pop();
  }

  /** @param {number} rating */
  #firstRankOf(rating) {
    let [low, high] = [0, this.plans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.plans[middle].rating < rating) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/**
 * @param {Int32Array} a
 * @param {Int32Array} b
 */
function sameRows(a, b) {
  for (let row = 0; row < a.length; row++) if (a[row] !== b[row]) return false;
  return true;
}
