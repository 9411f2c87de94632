/** @import { CellGrid } from "./cell-grid.js" */

/**
 * Let a grid be painted. A press flips a cell, and a stroke gives the cells that it crosses the same state.
 * @param {CellGrid} grid
 * @param {(cell: number) => boolean} isFilled
 * @param {(cell: number, filled: boolean) => void} paint
 */
export function allowPainting(grid, isFilled, paint) {
  const { element, signal, size } = grid;
  /** @type {{ filled: boolean, x: number, y: number } | null} */
  let stroke = null;
  let pressed = false;
  const flip = (/** @type {number} */ cell) => paint(cell, !isFilled(cell));

  /** @param {PointerEvent} event */
  function extend({ clientX: x, clientY: y, isPrimary }) {
    if (!stroke || !isPrimary) return;
    // A quick stroke reports few points, so walk the line between them.
    const steps = Math.ceil(Math.hypot(x - stroke.x, y - stroke.y) / 6);
    for (let step = 1; step <= steps; step++) {
      const share = step / steps;
      const { row, col } = grid.placeAt(stroke.x + (x - stroke.x) * share, stroke.y + (y - stroke.y) * share);
      if (Math.min(row, col) < 0 || Math.max(row, col) >= size) continue;
      const cell = grid.cellOf({ row: Math.floor(row), col: Math.floor(col) });
      if (isFilled(cell) !== stroke.filled) flip(cell);
    }
    stroke = { ...stroke, x, y };
  }

  grid.on("pointerdown", (cell, event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    pressed = true;
    stroke = { filled: !isFilled(cell), x: event.clientX, y: event.clientY };
    flip(cell);
  });
  // A screen reader may click without pressing first.
  grid.on("click", (cell) => {
    if (!pressed) flip(cell);
    pressed = false;
  });
  grid.onEnter(flip);
  element.addEventListener("pointermove", extend, { signal });
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, () => (stroke = null), { signal });
  }
}
