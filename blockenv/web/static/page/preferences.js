/**
 * @import { Store } from "./store.js"
 * @typedef {"safe" | "points"} Goal
 * @typedef {{ muted: boolean, theme: "light" | "dark" | null, game: string | null, goal: Goal }} Settings
 */

const KEY = "settings";

/** The sound, the theme, the hint's goal and the game last played. They are read afresh each time, so tabs agree. */
export class Preferences {
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
  }

  /** @returns {Settings} */
  get current() {
    let stored = null;
    try {
      stored = JSON.parse(this.#store.read(KEY) ?? "null");
    } catch {
      // Damaged settings fall back to the defaults.
    }
    return {
      muted: stored?.muted === true,
      theme: ["light", "dark"].includes(stored?.theme) ? stored.theme : null,
      game: typeof stored?.game === "string" ? stored.game : null,
      goal: stored?.goal === "points" ? "points" : "safe",
    };
  }

  /** @param {Partial<Settings>} changes */
  change(changes) {
    this.#store.write(KEY, { version: 1, ...this.current, ...changes });
  }
}
