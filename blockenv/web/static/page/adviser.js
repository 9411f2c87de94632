/**
 * @import { Position } from "../engine/position.js"
 * @import { Advice, Goal, Judgement } from "../hint/api.d.ts"
 */

/** A search takes milliseconds, so a worker that is silent for this long is stuck in a download. */
const TIMEOUT_MS = 20_000;
const NOT_LOADED = "The hint could not be loaded. Check your connection, and try again.";
const TOO_SLOW = "The hint is taking too long to load. Check your connection, and try again.";
const NO_POINTS = "This game’s hint cannot play for points. Choose Safe.";

/** Asks the hint's worker, so that the page never waits for a search. Its errors are worded for a player. */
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
   * @param {Goal} goal
   * @param {number} action
   * @returns {Promise<Judgement>}
   */
  async judge(weights, position, goal, action) {
    return (await this.#ask(weights, position, { goal, judge: action })).judgement;
  }

  /**
   * @param {string} weights
   * @param {Position} position
   * @param {{ goal: Goal, judge?: number }} question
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
    const timer = setTimeout(() => this.#fail(TOO_SLOW), TIMEOUT_MS);
    const answer = await new Promise((resolve) => this.#waiting.set(id, resolve));
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (answer.error === undefined) return answer;
    if (answer.error === TOO_SLOW) throw new Error(TOO_SLOW);
    console.warn(answer.error);
    throw new Error(/\spoints\b/.test(answer.error) ? NO_POINTS : NOT_LOADED);
  }

  #start() {
    const worker = new Worker(new URL("../hint/worker.js", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }) => this.#waiting.get(data.id)?.(data));
    worker.addEventListener("error", () => this.#fail("the hint's worker could not be loaded"));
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
