import { shape } from "./elements.js";

/**
 * A picture of a board, one unit to a cell. A screen reader passes over it.
 * @param {string[]} rows of `#` and `.`
 * @param {SVGElement[]} marks drawn on top
 */
export function drawBoard(rows, marks = []) {
  /** @param {string} wanted */
  const squares = (wanted) =>
    rows
      .flatMap((text, row) => [...text].map((mark, col) => (mark === wanted ? square(row, col) : "")))
      .join("");
  const side = rows.length + 0.4;
  return shape(
    "svg",
    { class: "small-board", viewBox: `-0.2 -0.2 ${side} ${side}`, "aria-hidden": "true" },
    shape("path", { class: "empty", d: squares(".") }),
    shape("path", { "data-tint": 0, d: squares("#") }),
    shape("g", { class: "marks" }, ...marks),
  );
}

/** @type {(row: number, col: number) => string} its stroke rounds it, and brings it to nearly a cell's size */
const square = (row, col) => `M${col + 0.2} ${row + 0.2}h0.6v0.6h-0.6z`;
