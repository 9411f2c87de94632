/**
 * @import { Position } from "../engine/position.js"
 * @import { Advice } from "../hint/advice.js"
 * @import { Goal } from "./preferences.js"
 *
 * @typedef {object} Rating of the best plan that starts with some move
 * @property {number | null} risk null without a trained agent; otherwise 1 if the move loses the tray
 * @property {number} worth higher is better
 */

/** A search takes milliseconds, so a worker that is silent for this long is stuck in a download. */
const PATIENCE_MS = 20_000;

/** Asks the hint's worker, so that the page never waits for a search. */
export class Adviser {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Map<number, (answer: any) => void>} */
  #waiting = new Map();
  #asked = 0;

  /**
   * @param {string} weights the address of a checkpoint
   * @param {Position} position
   * @param {Goal} goal
   * @returns {Promise<Advice | null>}
   */
  async advise(weights, position, goal) {
    return (await this.#ask(weights, position, { goal })).advice;
  }

  /**
   * @param {string} weights
   * @param {Position} position
   * @param {number} action
   * @returns {Promise<Rating>}
   */
  async rate(weights, position, action) {
    return (await this.#ask(weights, position, { goal: "safe", after: action })).after;
  }

  /**
   * @param {string} weights
   * @param {Position} position
   * @param {{ goal: Goal, after?: number }} question
   */
  async #ask(weights, position, question) {
    const id = ++this.#asked;
    this.#worker ??= this.#start();
    // The weights decide the game: they may carry the same rules under another name.
    this.#worker.postMessage({
      id,
      weights,
      position: { ...position.toJSON(), game: undefined },
      ...question,
    });
    const timer = setTimeout(() => this.#fail("it is taking too long to load. Try again"), PATIENCE_MS);
    const answer = await new Promise((resolve) => this.#waiting.set(id, resolve));
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer;
  }

  #start() {
    const worker = new Worker(new URL("../hint/worker.js", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }) => this.#waiting.get(data.id)?.(data));
    worker.addEventListener("error", () => this.#fail("its code could not be loaded"));
    return worker;
  }

  /**
   * Give up on the worker. The next question starts a new one.
   * @param {string} error
   */
  #fail(error) {
    for (const answer of this.#waiting.values()) answer({ error });
    this.#worker?.terminate();
    this.#worker = null;
  }
}
