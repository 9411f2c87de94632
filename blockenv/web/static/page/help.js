import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { count, figure, paragraph } from "./words.js";

/** @import { Rules } from "../engine/rules.js" */

/** Nobody reaches a streak this long, so the help does not mention such a limit. */
const NO_LIMIT = 100_000;
const PRICES_SHOWN = 4;

/**
 * Open the help, with the scoring of these rules. index.html has the parts that differ between play and Set up.
 * @param {import("./catalog.js").Listing} listing
 */
export function showHelp({ rules, borrowed_from: lender }) {
  const { par, settings } = rules;
  const { line_points: listed, line_bonus: bonus, all_clear_bonus: allClear } = settings;
  const regions = new Intl.ListFormat("en").format(settings.clears);
  const { cell_points: placed, cleared_cell_points: cleared } = settings;
  const pay = paragraph(
    listed?.length
      ? `One, two or more at once pay ${listed.slice(0, PRICES_SHOWN).map(figure).join(", ")} and so on.`
      : bonus > 0 && `One pays ${figure(bonus)}, and several at once pay more each.`,
    placed > 0 && `Each block placed pays ${figure(placed)}.`,
  );
  const playing = document.body.dataset.screen !== "setup";
  const points = [
    playing && "Drag a piece onto the board. Or tap it, and then the cell for its middle.",
    rules.turning &&
      (playing
        ? "Turn a piece with a second tap on it, or with Turn."
        : "↻2 on a piece means two clockwise turns."),
    (playing || rules.refills) && `${dealHelp(rules)} The game ends when no piece fits.`,
    rules.refills && "Only a plan’s first move is advice, since each new piece may change the rest.",
    settings.redeal_until === "all-fit" && "When it can, the game deals pieces that can all be placed.",
    `Full ${regions} clear. ${pay}`,
    ...streakHelp(rules),
    cleared > 0 &&
      `Each block cleared pays ${figure(cleared)}${rules.highestStreak > 1 ? ", at any streak" : ""}.`,
    allClear > 0 && `Emptying the board pays ${figure(allClear)} more.`,
    playing && par && `Par is ${figure(par)}: about what a simple player that looks one move ahead scores.`,
    lender &&
      "The hint is untrained for these rules, so Review shows no risks. The game’s maker can train it with “blockenv train”.",
  ];
  byId("help-game").textContent = `The rules of ${rules.title}`;
  byId("help-rules").replaceChildren(...points.flatMap((text) => (text ? [make("li", {}, text)] : [])));
  ask("help-dialog");
}

/** @param {Rules} rules */
function dealHelp({ refills, traySize, preview }) {
  if (!refills && traySize > 1) return "Place every piece in the tray to get more.";
  const next = preview > 1 ? `the next ${preview}, in order` : "the next one";
  return paragraph(
    "A new piece replaces each one that you place.",
    preview > 0 && `The small box shows ${next}.`,
  );
}

/** @param {Rules} rules */
function streakHelp({ highestStreak, highestGrace, streakMultiplies, settings }) {
  const { streak_bonus: bonus, streak_grace: grace, grace_per_piece: perPiece } = settings;
  const builds = `${highestGrace > 0 ? "Each clear adds to" : "Clearing on move after move builds"} a streak`;
  const limit = highestStreak < NO_LIMIT ? `, up to ×${figure(highestStreak)}` : "";
  const more = perPiece > 0 ? `, plus ${perPiece} for each piece left in the tray` : "";
  return [
    highestStreak > 1 && streakMultiplies && `${builds} that multiplies this${limit}.`,
    bonus > 0 && `${builds}. A clear pays ${figure(bonus)} more for each earlier one in its streak.`,
    highestGrace > 0 &&
      `Grace is how long a streak survives with no clear. A clear sets it to ${count(grace, "move")}${more}.`,
  ];
}
