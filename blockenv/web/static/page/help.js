import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { count, figure } from "./words.js";

/**
 * Open the help, with the scoring of these rules.
 * @param {import("./catalog.js").Listing} listing
 */
export function showHelp({ rules, borrowed_from: lender }) {
  const { all_clear_bonus: allClearBonus, par, line_points: listed, line_bonus: bonus } = rules.settings;
  const regions = new Intl.ListFormat("en").format(rules.data.clears);
  const pay = (listed?.length ? listed.slice(0, 3) : [bonus, 3 * bonus, 6 * bonus]).map(figure).join(", ");
  const points = [
    "Drag a piece onto the board. Or tap it, and then the cell for its middle.",
    "Place all three pieces to get three more. The game ends when none of them fits.",
    rules.allFit && "When it can, the game deals three pieces that can all be placed.",
    `Full ${regions} clear. One, two or three at once pay ${pay}, and each block placed pays 1.`,
    ...streakHelp(rules),
    allClearBonus > 0 && `Emptying the board pays ${figure(allClearBonus)} more.`,
    par && `Par is ${figure(par)}: about what a simple player that looks one move ahead scores.`,
    lender &&
      "The hint is untrained for these rules, so Review shows no risks. The game’s maker can train it with “blockenv train”.",
  ];
  byId("help-rules").replaceChildren(...points.flatMap((text) => (text ? [make("li", {}, text)] : [])));
  ask("help-dialog");
}

/** @param {import("../engine/rules.js").Rules} rules */
function streakHelp({ highestStreak, streakMultiplies, highestGrace, settings }) {
  const { streak_bonus: streakBonus, streak_grace: streakGrace, grace_per_piece: gracePerPiece } = settings;
  const builds = `${highestGrace > 0 ? "Each clear adds to" : "Clearing on move after move builds"} a streak`;
  const more = gracePerPiece > 0 ? `, plus ${gracePerPiece} for each piece left in the tray` : "";
  return [
    highestStreak > 1 &&
      streakMultiplies &&
      `${builds} that multiplies this, up to ×${figure(highestStreak)}.`,
    streakBonus > 0 && `A clear pays ${figure(streakBonus)} more for each earlier clear of its streak.`,
    highestGrace > 0 &&
      `Grace is how long a streak survives with no clear. A clear sets it to ${count(streakGrace, "move")}${more}.`,
  ];
}
