// Checking a position's JSON form. Python's reader takes all that this one does, and reads it the same.

import { EMPTY, FILLED, parsePiece, pictureOf } from "./piece.js";

/** @import { Rules } from "./rules.js" */

/** Keys that would be passed over, though they look meant for the streak or the grace. */
const LOOKALIKES = { streak: /str[ea]{1,2}k|combo|chain|multiplier/i, grace: /grace/i };
const PAST = /(best|max|highest|longest|record)[\W_]*(streak|combo|chain)/i;

/**
 * The parts of a position that comes from outside. Throws a RangeError that names the mistake.
 * @param {Rules} rules
 * @param {any} data
 */
export function readPosition(rules, data) {
  const { size } = rules;
  const { board, tray } = data ?? {};
  const isRow = (/** @type {any} */ row) =>
    row?.length === size && Array.from(row).every((mark) => EMPTY.has(mark) || FILLED.has(mark));
  if (!Array.isArray(board) || board.length !== size || !Array.from(board).every(isRow)) {
    throw new RangeError(`the board must be ${size} rows of ${size} cells, each "#" or ".", or 1 or 0`);
  }
  if (!Array.isArray(tray) || tray.length !== 3) throw new RangeError("the tray must have three slots");
  const streak = readCount(data, "streak", rules.highestStreak) ?? 0;
  const grace = readCount(data, "grace", rules.highestGrace);
  if (grace && !streak) throw new RangeError("with no streak the grace is 0; give the streak too");
  const marks = board.flatMap((row) => [...row]);
  return {
    board: Uint8Array.from(marks, (mark) => Number(FILLED.has(mark))),
    tray: Array.from(tray, (held) => readSlot(rules, held)),
    streak,
    grace,
  };
}

/**
 * @param {Rules} rules
 * @param {unknown} held a matrix of zeros is a used slot, as in an observation
 */
function readSlot(rules, held) {
  if (held === null || (Array.isArray(held) && /^\.[./]*$/.test(String(pictureOf(held))))) return null;
  return (typeof held === "number" && rules.bag[held]) || parsePiece(held);
}

/**
 * @param {Record<string, any>} data
 * @param {"streak" | "grace"} key
 * @param {number} highest
 * @returns {number | undefined}
 */
function readCount(data, key, highest) {
  const count = data[key] ?? undefined;
  if (count === undefined) {
    const other = Object.keys(data).find(
      (name) => LOOKALIKES[key].test(name) && !PAST.test(name) && data[name],
    );
    if (other && highest > 0) throw new RangeError(`unknown key "${other}"; did you mean "${key}"?`);
  } else if (!Number.isInteger(count) || count < 0 || count > highest) {
    throw new RangeError(`the ${key} must be a whole number from 0 to ${highest}`);
  }
  return count;
}
