// Why a plan's first move is good, in the same words as Python's `agents/reasons.py`.

import { cellsAt } from "../engine/piece.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Outcome, Position } from "../engine/position.js"
 * @import { Move } from "../engine/rules.js"
 */

export const LOST = "the tray cannot be placed whole, and this scores the most";
const NUMBERS = ["no", "a", "two", "three", "four", "five", "six"];
const SLOTS = ["left", "middle", "right"];

/**
 * The most telling fact about a plan that places the whole tray.
 * @param {Position} position
 * @param {Move[]} plan
 */
export function explain(position, plan) {
  const steps = [position.after(plan[0])];
  for (const move of plan.slice(1)) steps.push(steps[steps.length - 1].position.after(move));
  if (steps[0].allClear) return "clears the whole board";
  if (steps.some((step) => step.allClear)) return "leads to clearing the whole board";
  if (steps[0].lines.length > 0) return aboutClear(position, plan, steps[0]);

  const payoff = steps.findIndex((step) => steps[0].placed.some((cell) => !step.position.board[cell]));
  if (payoff > 0)
    return `sets up the ${nameOf(position, plan[payoff].slot)} to clear ${regions(steps[payoff])}`;
  if (places(position, plan[0].slot) === 1)
    return `is the only place for the ${nameOf(position, plan[0].slot)}`;
  return aboutFit(position, plan, steps[steps.length - 1].position);
}

/**
 * @param {Position} position
 * @param {Move[]} plan
 * @param {Outcome} outcome
 */
function aboutClear(position, plan, outcome) {
  const clears = `clears ${regions(outcome)}`;
  const freed = plan.slice(1).find(({ slot }) => !places(position, slot) && places(outcome.position, slot));
  if (freed) return `${clears}, which makes room for the ${nameOf(position, freed.slot)}`;
  return position.streak && outcome.position.streak > 1 ? `${clears} and keeps the streak going` : clears;
}

/**
 * @param {Position} position
 * @param {Move[]} plan
 * @param {Position} end
 */
function aboutFit(position, plan, end) {
  const { size, bag } = position.rules;
  const cells = cellsAt(pieceIn(position, plan[0].slot), plan[0]);
  const around = cells
    .flatMap(([row, col]) =>
      [-1, 1].flatMap((step) => [
        [row + step, col],
        [row, col + step],
      ]),
    )
    .filter((cell) => !cells.some((own) => String(own) === String(cell)));
  const closed = around.filter(
    ([row, col]) => Math.min(row, col) < 0 || Math.max(row, col) >= size || position.board[row * size + col],
  );
  if (closed.length === around.length) return "fills a gap exactly";
  const snugly = 2 * closed.length >= around.length ? "fits snugly and " : "";
  const largest = bag.reduce((most, piece) => (piece.cells.length > most.cells.length ? piece : most));
  const shape = shapeOf(largest);
  if (end.hasRoom(largest)) return `${snugly}leaves room for ${shape ? `a ${shape}` : "the largest piece"}`;
  return snugly + (plan.length > 1 ? "leaves room for the rest of the tray" : "finishes the tray");
}

/** @type {(position: Position, slot: number) => number} */
const places = (position, slot) => position.legalMoves().filter((move) => move.slot === slot).length;

/** @type {(position: Position, slot: number) => Piece} the piece in a slot that a plan plays */
export const pieceIn = ({ tray }, slot) => /** @type {Piece} */ (tray[slot]);

/** @type {(position: Position, slot: number) => string} */
const nameOf = (position, slot) => shapeOf(pieceIn(position, slot)) ?? `${SLOTS[slot]} piece`;

/**
 * Such as "two lines and a box".
 * @param {Outcome} outcome
 */
function regions({ lines, position }) {
  const boxes = lines.filter((region) => position.rules.boxes.includes(region)).length;
  /** @type {(amount: number, one: string, many: string) => string} */
  const phrase = (amount, one, many) =>
    amount ? `${NUMBERS[amount] ?? amount} ${amount === 1 ? one : many}` : "";
  return [phrase(lines.length - boxes, "line", "lines"), phrase(boxes, "box", "boxes")]
    .filter(Boolean)
    .join(" and ");
}

/**
 * What players call a solid rectangle.
 * @param {Piece} piece
 */
function shapeOf({ picture, height, width }) {
  if (picture.includes(".")) return null;
  const [short, long] = [Math.min(height, width), Math.max(height, width)];
  return short > 1 ? `${short}×${long}` : (["single", "domino"][long - 1] ?? `bar of ${long}`);
}
