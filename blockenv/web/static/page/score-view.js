import { isDaily } from "./board-numbers.js";
import { byId } from "./elements.js";
import { count, figure } from "./words.js";

/**
 * @import { Position } from "../engine/position.js"
 * @import { Match } from "./match.js"
 */

/**
 * The score, the best score, the board number, the progress toward par, and the line under the title.
 * @param {Match} match
 */
export function showScores({ game, best }) {
  const { par } = game.rules;
  byId("score").textContent = figure(game.score);
  byId("best").textContent = figure(best);
  byId("heading").classList.toggle("long", Math.max(best, game.score) >= 10_000);
  byId("board-kind").textContent = isDaily(game.boardNumber) ? "Daily" : "Board";
  byId("board-number").textContent = String(game.boardNumber);
  byId("worth").textContent = worthOfNextClear(game.position);
  byId("worth").classList.toggle("hot", game.position.streak > 0 && game.rules.highestStreak > 1);
  byId("par").hidden = !par;
  if (!par) return;
  const reached = game.score >= par;
  byId("par").classList.toggle("reached", reached);
  byId("par-text").textContent = `Par ${figure(par)}${reached ? " ✓" : ""}`;
  const bar = byId("par-bar");
  bar.ariaValueMax = String(par);
  bar.ariaValueNow = String(Math.min(game.score, par));
  bar.ariaValueText = reached ? "Par reached" : `${count(par - game.score, "point")} to par`;
  bar.style.setProperty("--share", String(Math.min(game.score / par, 1)));
}

/** @param {Position} position */
function worthOfNextClear({ rules, streak, grace }) {
  if (rules.highestStreak <= 1) return rules.box ? "Fill lines and boxes" : "Fill lines to clear them";
  const times = rules.streakMultiplies ? rules.streakAfter(streak, 1) : 1;
  const points = rules.clearPoints(streak, 1);
  const worth = `+${figure(points)}${times > 1 ? ` (×${figure(times)})` : ""}`;
  if (streak > 0 && rules.highestGrace > 0) return `${worth}, grace\u00a0${grace}`;
  return `${points < 100_000 ? "Next clear" : "Next"}: ${worth}`;
}
