/**
 * @import { CellGrid } from "./cell-grid.js"
 *
 * @typedef {object} Canvas
 * @property {(cell: number) => boolean} isFilled
 * @property {(cell: number, filled: boolean, sameStroke: boolean) => void} paint
 * @property {(cell: number) => boolean} [takeTap] may handle a tap or Enter in place of painting, and then returns true
 */

/** A press that travels fewer pixels than this paints only the cell where it began. */
const SLACK = 14;

/**
 * Let a grid be painted. A press flips a cell, and a stroke gives the cells that it crosses the same state.
 * @param {CellGrid} grid
 * @param {Canvas} canvas
 */
export function allowPainting(grid, { isFilled, paint, takeTap }) {
  const { element, signal } = grid;
  /** @type {{ filled: boolean, x: number, y: number, slack: number } | null} */
  let stroke = null;
  let pressed = false;
  const flip = (/** @type {number} */ cell) => paint(cell, !isFilled(cell), false);
  const tap = (/** @type {number} */ cell) => takeTap?.(cell) || flip(cell);

  /** @param {PointerEvent} event */
  function extend({ clientX: x, clientY: y, isPrimary }) {
    if (!stroke || !isPrimary) return;
    const travelled = Math.hypot(x - stroke.x, y - stroke.y);
    if (travelled < stroke.slack) return;
    // A quick stroke reports few points, so walk the line between them.
    const steps = Math.ceil(travelled / 6);
    for (let step = 1; step <= steps; step++) {
      const share = step / steps;
      const cell = grid.cellAt(stroke.x + (x - stroke.x) * share, stroke.y + (y - stroke.y) * share);
      if (cell !== null && isFilled(cell) !== stroke.filled) paint(cell, stroke.filled, true);
    }
    stroke = { ...stroke, x, y, slack: 0 };
  }

  grid.on("pointerdown", (cell, event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    pressed = true;
    if (takeTap?.(cell)) return;
    stroke = { filled: !isFilled(cell), x: event.clientX, y: event.clientY, slack: SLACK };
    flip(cell);
  });
  // A screen reader may click without pressing first.
  grid.on("click", (cell) => {
    if (!pressed) tap(cell);
    pressed = false;
  });
  grid.onEnter(tap);
  element.addEventListener("pointermove", extend, { signal });
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, () => (stroke = null), { signal });
  }
}
