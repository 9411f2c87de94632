import { byId, onClick, onKeys } from "./elements.js";

/**
 * @import { Goal } from "../hint/api.d.ts"
 * @import { Store } from "./store.js"
 *
 * @typedef {object} Settings
 * @property {boolean} muted
 * @property {"light" | "dark" | null} theme null follows the system
 * @property {string | null} game the id of the game last played
 * @property {Goal} goal
 * @property {string | null} setup_game the game that the player or a picture last chose in Set up
 * @property {string[]} chosen_games the games that the player chose in Set up, the latest first
 */

const KEY = "settings";

/** The player's settings. They are read from storage each time, so that tabs agree. */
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
      setup_game: typeof stored?.setup_game === "string" ? stored.setup_game : null,
      chosen_games: Array.isArray(stored?.chosen_games) ? stored.chosen_games : [],
    };
  }

  /** @param {Partial<Settings>} changes */
  change(changes) {
    this.#store.write(KEY, { version: 2, ...this.current, ...changes });
  }
}

/**
 * Connect the speaker and theme buttons, and the switch of the hint's goal, which fires `change` at #goal.
 * @param {Preferences} preferences
 * @param {import("./sound.js").Sound} sound
 * @returns a function that sets the goal
 */
export function connectSwitches(preferences, sound) {
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (systemDark.matches ? "dark" : "light");
  const otherTheme = () => ((preferences.current.theme ?? systemTheme()) === "dark" ? "light" : "dark");

  function show() {
    const { muted, theme, goal } = preferences.current;
    sound.muted = muted;
    byId("mute").ariaPressed = String(muted);
    byId("theme").ariaLabel = byId("theme").title = `Switch to the ${otherTheme()} theme`;
    document.documentElement.dataset.theme = theme ?? systemTheme();
    const { backgroundColor } = getComputedStyle(document.documentElement);
    byId("theme-color").setAttribute("content", backgroundColor);
    if (byId(goal).ariaPressed === "true") return;
    for (const button of byId("goal").children) button.ariaPressed = String(button.id === goal);
    byId("goal").dispatchEvent(new Event("change"));
  }

  /** @param {Goal} goal */
  function setGoal(goal) {
    preferences.change({ goal });
    show();
  }

  function toggleSound() {
    preferences.change({ muted: !sound.muted });
    show();
    sound.pickUp();
  }

  onClick("mute", toggleSound);
  onClick("safe", () => setGoal("safe"));
  onClick("points", () => setGoal("points"));
  onKeys({ m: toggleSound, g: () => setGoal(preferences.current.goal === "safe" ? "points" : "safe") });
  onClick("theme", () => {
    // Going back to the system's theme means following the system again.
    preferences.change({ theme: otherTheme() === systemTheme() ? null : otherTheme() });
    show();
  });
  systemDark.addEventListener("change", show);
  window.addEventListener("storage", show);
  show();
  return setGoal;
}
