import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { figure } from "./words.js";

/**
 * Open the help, with the scoring of these rules.
 * @param {import("../engine/rules.js").Rules} rules
 */
export function showHelp(rules) {
  const { highestStreak, allClearBonus, par } = rules;
  const regions = new Intl.ListFormat("en").format(rules.data.clears);
  const pay = [1, 2, 3].map((lines) => figure(rules.clearPoints(0, lines))).join(", ");
  const points = [
    "Drag a piece onto the board. Or tap it, and then the cell for its middle.",
    "Place all three pieces to get three more. The game ends when none of them fits.",
    `Full ${regions} clear. One, two or three at once pay ${pay}, and each block placed pays 1.`,
    highestStreak > 1 &&
      `Clearing on move after move builds a streak that multiplies this, up to ×${highestStreak}.`,
    allClearBonus > 0 && `Emptying the board pays ${figure(allClearBonus)} more.`,
    par && `Par is ${figure(par)}: about what a simple player that looks one move ahead scores.`,
  ];
  byId("help-rules").replaceChildren(...points.flatMap((text) => (text ? [make("li", {}, text)] : [])));
  ask("help-dialog");
}
