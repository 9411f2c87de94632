import { pieceOf } from "../engine/piece.js";
import { Position } from "../engine/position.js";
import { isDaily } from "./board-numbers.js";
import { byId } from "./elements.js";
import { count, figure } from "./words.js";

/**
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
function worthOfNextClear(position) {
  const { rules, streak, grace } = position;
  if (rules.highestStreak <= 1) return rules.box ? "Fill lines and boxes" : "Fill lines to clear them";
  const { points, nextStreak } = tryOneClear(position);
  const times = rules.streakMultiplies && nextStreak > 1 ? ` (×${figure(nextStreak)})` : "";
  const worth = `+${figure(points)}${times}`;
  if (streak > 0 && rules.highestGrace > 0) return `${worth}, grace\u00a0${grace}`;
  return `${points < 100_000 ? "Next clear" : "Next"}: ${worth}`;
}

/**
 * Return what clearing one line would pay at this streak, and the streak after it. The engine is asked: one block
 * is played in the top-left corner of a made-up board, with and without the rest of its line.
 * @param {Position} position
 */
function tryOneClear(position) {
  const { rules } = position;
  const blank = new Position(rules);
  const tray = blank.tray.map(() => pieceOf([[0, 0]]));
  const line = rules.regions.find((region) => region.includes(0)) ?? [];
  const [quiet, clear] = [[], line].map((/** @type {number[]} */ cells) => {
    // The last cell is filled so that the move is no all clear.
    const board = blank.board.map((_, cell, all) =>
      Number(cell > 0 && (cells.includes(cell) || cell === all.length - 1)),
    );
    return position.with({ board, tray }).after({ slot: 0, row: 0, col: 0 });
  });
  return { points: clear.points - quiet.points, nextStreak: clear.position.streak };
}
