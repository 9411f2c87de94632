import { isBoardNumber } from "../engine/game.js";

/** Return a number of six digits: easy to say, and clear of the benchmark's boards and of the daily ones. */
export function randomBoardNumber() {
  return 100_000 + Math.floor(Math.random() * 900_000);
}

/** Return the local date as YYYYMMDD, read from the calendar so that no clock change can shift it. */
export function dailyBoardNumber(day = new Date()) {
  return day.getFullYear() * 10_000 + (day.getMonth() + 1) * 100 + day.getDate();
}

/**
 * Whether this is the daily board of some day of this century.
 * @param {number} boardNumber
 */
export function isDaily(boardNumber) {
  const [year, month, day] = (/^(20\d\d)(\d\d)(\d\d)$/.exec(String(boardNumber)) ?? []).slice(1).map(Number);
  return dailyBoardNumber(new Date(year, month - 1, day, 12)) === boardNumber;
}

/**
 * Read a board number as people type it, or throw a RangeError: perhaps after a `#`, perhaps with its thousands set apart.
 * @param {string} text
 */
export function parseBoardNumber(text) {
  const typed = text.normalize("NFKC").trim().replace(/^#\s*/, "");
  const number = /^(\d+|\d{1,3}([ ,.'_]\d{3})+)$/.test(typed) ? Number(typed.replace(/\D/g, "")) : NaN;
  if (!isBoardNumber(number)) {
    throw new RangeError("a board number is a whole number from 1 to 9,007,199,254,740,991");
  }
  return number;
}
