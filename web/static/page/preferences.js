/**
 * @import { Store } from "./store.js"
 * @typedef {{ muted: boolean, theme: "light" | "dark" | null, game: string | null }} Settings
 */

const KEY = "settings";

/** The sound, the theme and the game last played. They are read afresh each time, so tabs agree. */
export class Preferences {
  /** @type {Partial<Settings>} choices that storage has refused */
  #unsaved = {};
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
      ...this.#unsaved,
    };
  }

  /** @param {Partial<Settings>} changes */
  change(changes) {
    const stored = this.#store.write(KEY, JSON.stringify({ version: 1, ...this.current, ...changes }));
    this.#unsaved = stored ? {} : { ...this.#unsaved, ...changes };
  }
}
