// Asks the core for its answers, and copies them into plain objects. `agents/advice.py` works them out.

import { cellsAt } from "../engine/piece.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Goal, Judgement, Move, Rating } from "./api.d.ts"
 * @typedef {import("./api.d.ts").Advice} Advice
 * @typedef {{ goal: Goal, untrained: boolean }} About what all of one hint's advice says of the hint
 */

const DECODER = new TextDecoder();

/** @type {(position: Position, about: About) => Advice | null} */
export const advise = (position, about) => adviceIn(ask(position, "advise"), position, about);

/** @type {(position: Position, action: number) => Rating} */
export function rate(position, action) {
  const reply = ask(position, "rate", action);
  return { risk: known(reply.move_risk), worth: reply.move_worth };
}

/** @type {(position: Position, action: number, about: About) => Judgement} */
export function judge(position, action, about) {
  const reply = ask(position, "judge", action);
  const advice = /** @type {Advice} */ (adviceIn(reply, position, about));
  return { advice, risk: known(reply.move_risk), loss: reply.regret, lost_tray: reply.lost_tray === 1 };
}

/**
 * The core's `ANSWER` record, which holds until the next question.
 * @param {Position} position
 * @param {string} task
 * @param {number} [action]
 */
function ask(position, task, action) {
  const { rules } = position;
  if (task !== "advise") {
    if (!Number.isInteger(action)) throw new RangeError("a move to rate is given by its action number");
    position.after(rules.moveOf(Number(action))); // Throws for an illegal move, which must not reach the core.
  }
  rules.core.write("reply", {});
  position.run("ask", { task: rules.core.tables.tasks.indexOf(task), action: action ?? 0 });
  return rules.core.view("reply");
}

/** @type {(reply: any, position: Position, about: About) => Advice | null} */
function adviceIn(reply, { rules, tray, preview }, about) {
  if (reply.length === 0) return null;
  const pieces = [...tray, ...preview];
  /** @type {(action: number, index?: number) => Move} */
  const moveOf = (action, index) => {
    const move = rules.moveOf(action);
    return { ...move, action, cells: cellsAt(/** @type {Piece} */ (pieces[index ?? move.slot]), move) };
  };
  /** @type {{ action: number, risk: number, points: number }[]} */
  const others = reply.alternatives.slice(0, reply.alternative_count);
  return {
    ...moveOf(reply.actions[0]),
    plan: reply.actions
      .slice(0, reply.length)
      .map((/** @type {number} */ action, /** @type {number} */ step) => moveOf(action, reply.pieces[step])),
    points: reply.points,
    whole: reply.whole === 1,
    risk: known(reply.risk),
    alternatives: others.map(({ action, risk, points }) => ({
      ...moveOf(action),
      risk: known(risk),
      points,
    })),
    reason: DECODER.decode(reply.reason.bytes.subarray(0, reply.reason.length)),
    approximate: pieces.some((piece) => piece && !rules.bag.some(({ picture }) => picture === piece.picture)),
    ...about,
  };
}

const known = (/** @type {number} */ risk) => (Number.isNaN(risk) ? null : risk);
