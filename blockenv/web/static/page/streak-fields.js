import { byId } from "./elements.js";

/** @import { Position } from "../engine/position.js" */

/** A streak that may be longer is typed, not chosen. */
const LONGEST_LIST = 100;

/**
 * Set up's controls for the streak and its grace. Gives a function that shows a position's values in them.
 * @param {import("../engine/rules.js").Rules} rules
 * @param {(changes: { streak?: number, grace?: number }) => void} change
 * @param {AbortSignal} signal
 */
export function streakFields({ highestStreak, highestGrace }, change, signal) {
  const [list, grace] = ["streak", "grace"].map((id) => /** @type {HTMLSelectElement} */ (byId(id)));
  const typed = /** @type {HTMLInputElement} */ (byId("long-streak"));
  const long = highestStreak > LONGEST_LIST;
  list.replaceChildren(...options(long ? 0 : highestStreak));
  grace.replaceChildren(...options(highestGrace));
  typed.max = String(highestStreak);
  byId("streak-field").hidden = long || highestStreak <= 1;
  byId("long-streak-field").hidden = !long;
  byId("grace-field").hidden = highestGrace === 0;
  byId("tools").classList.toggle("crowded", long || highestGrace > 0);

  const allowed = () => Math.max(0, Math.min(Math.floor(typed.valueAsNumber) || 0, highestStreak));
  typed.addEventListener("change", () => change({ streak: allowed() }), { signal });
  list.addEventListener("change", () => change({ streak: list.selectedIndex }), { signal });
  grace.addEventListener("change", () => change({ grace: grace.selectedIndex }), { signal });
  return (/** @type {Position} */ position) => {
    list.value = typed.value = String(position.streak);
    grace.selectedIndex = position.grace;
    grace.disabled = position.streak === 0;
  };
}

/** @param {number} highest */
function options(highest) {
  return Array.from({ length: highest + 1 }, (_, number) => new Option(String(number)));
}
