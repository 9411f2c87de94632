// How numbers, pieces and moves are said, on screen and to a screen reader.

import { isDaily } from "./board-numbers.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Outcome } from "../engine/position.js"
 */

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en");

/**
 * @param {number} amount
 * @param {string} noun
 */
export const count = (amount, noun) => `${figure(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} share from 0 to 1 */
export const percent = (share) =>
  share < 0.0001
    ? "under 0.01%"
    : share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text with or without its capital and full stop */
export const sentence = (text) => capitalized(text) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {unknown[]} parts sentences, and false or empty values to leave out */
export const paragraph = (...parts) => parts.filter(Boolean).join(" ");

/** @param {number} boardNumber */
export const boardName = (boardNumber) => `${isDaily(boardNumber) ? "daily " : ""}board ${boardNumber}`;

/** @param {{ row: number, col: number }} cell */
export const placeName = ({ row, col }) => `row ${row + 1}, column ${col + 1}`;

export const UNSAVED = "Storage is full or blocked, so this game cannot be saved.";

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Describe a piece so that a listener could draw it.
 * @param {Piece} piece
 */
export function pieceName({ cells, height, width, picture }) {
  if (cells.length === 1) return "single block";
  if (cells.length === height * width) {
    if (height === 1) return `bar of ${width} across`;
    if (width === 1) return `bar of ${height} down`;
    return height === width ? `${height} by ${width} square` : `slab, ${height} down by ${width} across`;
  }
  const rows = picture.split("/").map((row) => [...row].map((mark) => (mark === "#" ? "block" : "gap")));
  return `${cells.length} blocks, from the top: ${rows.map((row) => row.join(" ")).join("; ")}`;
}

/** @param {Outcome} outcome */
export function outcomeName({ lines, allClear, points }) {
  const clears = lines.length > 0 ? `${count(lines.length, "line")} cleared, ` : "";
  return `${clears}${allClear ? "all clear, " : ""}${count(points, "point")}`;
}
