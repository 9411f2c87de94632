// Drawings of pieces, of boards and of a hint's moves.

import { marksOf } from "./aim.js";
import { make, shape } from "./elements.js";
import { tintOf } from "./tints.js";

/**
 * @import { Cell, Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Placement } from "./aim.js"
 */

const HEADINGS = [
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
];
/** In cells: from a cell's middle to the outline, and how far before a corner the outline starts to bend. */
const [EDGE, BEND] = [0.47, 0.22];

/**
 * Return a drawing of a piece, whose cells are as large as the CSS variable `--cell` says.
 * @param {Piece} piece
 */
export function drawPiece(piece) {
  const blocks = piece.cells.map(([row, col]) => {
    const block = make("span", { class: "block" });
    block.style.gridArea = `${row + 1} / ${col + 1}`;
    return block;
  });
  const drawing = make("span", { class: "piece", "data-tint": String(tintOf(piece)) }, ...blocks);
  drawing.style.setProperty("--side", String(Math.max(piece.height, piece.width)));
  return drawing;
}

/**
 * Return a small drawing of a tray, and of any preview after it.
 * @param {Position} position
 * @param {number[]} doubtful the slots to mark with "?"
 */
export function drawTray({ tray, preview }, doubtful = []) {
  const parts = tray.flatMap((piece, slot) => [
    piece ? drawPiece(piece) : "",
    doubtful.includes(slot) ? "?" : "",
  ]);
  const coming = preview.length > 0 ? [make("small", {}, "then"), ...preview.map(drawPiece)] : [];
  return make("span", { class: "small-tray" }, ...parts, ...coming);
}

/**
 * Return an SVG picture of a board, one unit to a cell, hidden from screen readers.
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

/** @type {(row: number, col: number) => string} a cell's path, which its stroke rounds and enlarges */
const square = (row, col) => `M${col + 0.2} ${row + 0.2}h0.6v0.6h-0.6z`;

/**
 * Return SVG outlines of these moves, one unit to a cell, the first on top. Several are numbered, above them all.
 * @param {Placement[]} steps
 */
export function drawSteps(steps) {
  const marks = marksOf(steps);
  const outlines = marks.map(({ step, piece }, order) => {
    const d = outline(step.cells);
    return shape(
      "g",
      { class: order === 0 ? "step first" : "step", "data-tint": tintOf(piece) },
      ...step.cells.map(([y, x]) => shape("rect", { x, y, width: 1, height: 1, rx: 0.18 })),
      shape("path", { class: "halo", d }),
      shape("path", { d }),
    );
  });
  const labels = marks.flatMap(({ place }, order) => {
    const [cx, cy] = [place.col + 0.5, place.row + 0.5];
    return steps.length === 1
      ? [shape("circle", { class: "tap", cx, cy, r: 0.13 })]
      : [shape("circle", { cx, cy, r: 0.28 }), shape("text", { x: cx, y: cy }, String(order + 1))];
  });
  return [...outlines.reverse(), ...labels];
}

/**
 * Return an SVG path around these cells, with rounded corners. It is drawn clockwise, from the middle of each outer
 * side to the middle of the next.
 * @param {Cell[]} cells
 */
function outline(cells) {
  const inside = new Set(cells.map(String));
  const stretches = cells.flatMap(([row, col]) =>
    HEADINGS.map(([down, across]) => {
      // Seen from the cell's middle, along the heading. The outside is on the left.
      /** @type {(ahead: number, left: number) => Cell} */
      const at = (ahead, left) => [row + ahead * down - left * across, col + ahead * across + left * down];
      /** @type {(ahead: number, left: number) => boolean} */
      const has = (ahead, left) => inside.has(String(at(ahead, left)));
      /** @type {(ahead: number, left: number) => string} */
      const point = (ahead, left) =>
        at(ahead, left)
          .map((value) => value + 0.5)
          .reverse()
          .join(" ");
      if (has(0, 1)) return "";
      const start = `M${point(0, EDGE)}`;
      if (has(1, 0) && !has(1, 1)) return `${start}L${point(1, EDGE)}`;
      const [corner, turn, end] = has(1, 0) ? [1 - EDGE, BEND, 1] : [EDGE, -BEND, 0];
      const bend = `L${point(corner - BEND, EDGE)}Q${point(corner, EDGE)} ${point(corner, EDGE + turn)}`;
      return `${start}${bend}L${point(corner, end)}`;
    }),
  );
  return stretches.join("");
}
