// Makes the core's plans into advice, as Python's `agents/hinting.py` does.

import { cellsAt } from "../engine/piece.js";
import { explain } from "./reasons.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import * as engine from "../engine/rules.js"
 * @import { Goal, Rating } from "./api.d.ts"
 * @import { Plan, Planner } from "./planner.js"
 * @typedef {import("./api.d.ts").Advice} Advice
 * @typedef {import("./api.d.ts").Move} Step
 */

/**
 * @param {Planner} planner
 * @param {Position} position
 * @param {Goal} goal
 * @returns {Advice | null}
 */
export function advise(planner, position, goal) {
  if (position.dead) return null;
  const { plans_compared: compared, most_alternatives: most, wording } = planner.tables;
  const { plans, followed, facts, partial } = planner.plan(position, compared, true);
  const whole = plans.length > 0;
  const actions = whole ? followed.actions.slice(0, followed.length) : partial.filter((each) => each >= 0);
  const plan = actions.map((action) => stepOf(position, action));

  // The same piece in another slot is no other move.
  const pictures = position.tray.map((piece) => piece?.picture);
  const cellCount = position.board.length;
  /** @param {number} action */
  const placement = (action) =>
    pictures.indexOf(pictures[Math.floor(action / cellCount)]) * cellCount + (action % cellCount);
  const seen = new Set(actions.map(placement));
  const alternatives = [];
  for (const other of plans) {
    const [action] = other.actions;
    if (alternatives.length === most) break;
    if (seen.has(placement(action))) continue;
    seen.add(placement(action));
    alternatives.push(
      Object.assign(stepOf(position, action), { risk: riskOf(planner, other), points: other.points }),
    );
  }
  if (goal === "safe") alternatives.sort((a, b) => (a.risk ?? 0) - (b.risk ?? 0));

  const { bag } = position.rules;
  return Object.assign(stepOf(position, actions[0]), {
    plan,
    points: whole ? followed.points : pointsOf(position, plan),
    whole,
    risk: whole ? riskOf(planner, followed) : 1,
    alternatives,
    reason: whole ? explain(wording, position, facts, goal) : wording.lost,
    approximate: position.tray.some(
      (piece) => piece && !bag.some(({ picture }) => picture === piece.picture),
    ),
    goal,
    untrained: planner.untrained,
  });
}

/**
 * Python's `risk_after` and `worth_after`.
 * @param {Planner} planner
 * @param {Position} position
 * @param {engine.Move} move
 * @returns {Rating}
 */
export function rate(planner, position, move) {
  const { plans, followed } = planner.plan(position.after(move).position, 1, true);
  const risk = planner.knowsRisk && plans.length === 0 ? 1 : riskOf(planner, followed);
  const { price = 0, lapse_price: lapsePrice = 0 } = planner.stakes;
  if (!price) return { risk, worth: plans.length > 0 ? -plans[0].rating : -1e9 };

  const streak = planner.plannedStreak(position.streak);
  const { position: after, points } = position.with({ streak }).after(move);
  const [best] = streak === position.streak ? plans : planner.plan(after, 1, false).plans;
  const worth = points - (best?.rating ?? price + lapsePrice) - (after.streak < streak ? lapsePrice : 0);
  return {
    risk,
    worth: lapsePrice ? (worth * Math.max(position.streak, 1)) / planner.plannedStreak(1) : worth,
  };
}

/**
 * Three digits hide the last-bit differences between one `exp` and another.
 * @param {Planner} planner
 * @param {Plan} plan
 */
function riskOf({ knowsRisk, tables }, { risk }) {
  if (!knowsRisk) return null;
  return Math.min(Number(Math.exp(Math.min(risk, 0)).toExponential(2)), tables.highest_risk);
}

/**
 * @param {Position} position
 * @param {Step[]} plan
 * @returns {number}
 */
function pointsOf(position, [first, ...rest]) {
  const outcome = first && position.after(first);
  return outcome ? outcome.points + pointsOf(outcome.position, rest) : 0;
}

/**
 * @param {Position} position
 * @param {number} action
 * @returns {Step}
 */
function stepOf({ rules, tray }, action) {
  const move = rules.moveOf(action);
  return {
    slot: move.slot,
    row: move.row,
    col: move.col,
    action,
    cells: cellsAt(/** @type {Piece} */ (tray[move.slot]), move),
  };
}
