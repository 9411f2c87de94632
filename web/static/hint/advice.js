import { cellsAt } from "../engine/piece.js";
import { planTray, richestPartialPlan } from "./planner.js";
import { explain, LOST, pieceIn } from "./reasons.js";
import { emptyCells } from "./rows.js";
import { Stencil } from "./stencil.js";

/**
 * @import { Cell } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Checkpoint } from "./checkpoint.js"
 * @import { Budget } from "./efforts.js"
 *
 * @typedef {{ slot: number, row: number, col: number, action: number, cells: Cell[] }} Step
 *
 * @typedef {object} Details
 * @property {Step[]} plan the moves for the whole tray, the one to play now first
 * @property {number} points what the whole plan scores
 * @property {boolean} whole whether the plan places every piece; if not, no plan does
 * @property {number | null} risk of the board that the plan leaves; null without a risk network
 * @property {(Step & { risk: number | null })[]} alternatives up to three other first moves, the safest first
 * @property {string} reason
 * @property {boolean} approximate whether the tray holds a piece from outside the bag
 *
 * @typedef {Step & Details} Advice the same as Python's `Advice.to_dict()`
 */

const PLANS_COMPARED = 24;
const MOST_ALTERNATIVES = 3;
/** 1 is kept for a tray that is lost. */
const HIGHEST_RISK = 0.99;

/**
 * @param {Checkpoint} checkpoint
 * @param {Budget[]} budgets
 * @param {Position} position
 * @returns {Advice | null}
 */
export function advise(checkpoint, budgets, position) {
  if (position.dead) return null;
  const { rules } = position;
  const start = { empty: emptyCells(position), streak: position.streak, points: 0 };
  const tray = position.tray.map((piece) => piece && new Stencil(piece, rules.size));
  const plans = planTray(checkpoint, budgets, start, tray, PLANS_COMPARED);
  const whole = plans.length > 0;
  const { actions, points } = whole ? plans[0] : richestPartialPlan(checkpoint, start, tray);
  const plan = actions.map((action) => stepOf(position, action));
  // Three digits hide the last-bit differences between one `exp` and another.
  const riskOf = (/** @type {{ rating: number }} */ { rating }) =>
    checkpoint.alarms && Math.min(Number(Math.exp(Math.min(rating, 0)).toExponential(2)), HIGHEST_RISK);

  const placement = (/** @type {Step} */ step) => String(step.cells);
  const seen = new Set(plan.map(placement));
  const alternatives = plans
    .map((other) => ({ ...stepOf(position, other.actions[0]), risk: riskOf(other) }))
    .filter((step) => !seen.has(placement(step)) && seen.add(placement(step)));
  return {
    ...plan[0],
    plan,
    points,
    whole,
    risk: whole ? riskOf(plans[0]) : 1,
    alternatives: alternatives.slice(0, MOST_ALTERNATIVES),
    reason: whole ? explain(position, plan) : LOST,
    approximate: position.tray.some(
      (piece) => piece && !rules.bag.some(({ picture }) => picture === piece.picture),
    ),
  };
}

/**
 * @param {Position} position
 * @param {number} action
 * @returns {Step}
 */
function stepOf(position, action) {
  const move = position.rules.moveOf(action);
  return { ...move, action, cells: cellsAt(pieceIn(position, move.slot), move) };
}
