/**
 * @import { Position } from "../engine/position.js"
 * @import { Advice } from "../hint/advice.js"
 */

/** Asks the hint's worker, so that the page never waits for a search. */
export class Adviser {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Map<number, { resolve: (advice: Advice | null) => void, reject: (error: Error) => void }>} */
  #waiting = new Map();
  #asked = 0;

  /**
   * @param {string} weights the address of a checkpoint
   * @param {Position} position
   * @returns {Promise<Advice | null>}
   */
  ask(weights, position) {
    const id = ++this.#asked;
    this.#worker ??= this.#start();
    // The weights decide the game: they may carry the same rules under another name.
    this.#worker.postMessage({ id, weights, position: { ...position.toJSON(), game: undefined } });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #start() {
    const worker = new Worker(new URL("../hint/worker.js", import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data: { id, advice, error } }) => {
      if (error === undefined) this.#waiting.get(id)?.resolve(advice);
      else this.#waiting.get(id)?.reject(new Error(error));
      this.#waiting.delete(id);
    });
    worker.addEventListener("error", () => {
      for (const { reject } of this.#waiting.values()) reject(new Error("its code could not be loaded"));
      this.#waiting.clear();
      worker.terminate();
      this.#worker = null;
    });
    return worker;
  }
}
