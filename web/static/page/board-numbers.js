import { isBoardNumber } from "../engine/game.js";

/** Six digits: easy to say, and clear of the benchmark's boards and of the daily ones. */
export function randomBoardNumber() {
  return 100_000 + Math.floor(Math.random() * 900_000);
}

/** The local date as YYYYMMDD, read from the calendar so that no clock change can shift it. */
export function dailyBoardNumber() {
  const now = new Date();
  return now.getFullYear() * 10_000 + (now.getMonth() + 1) * 100 + now.getDate();
}

/**
 * A board number as people type it: perhaps after a `#`, perhaps with its thousands set apart.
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
