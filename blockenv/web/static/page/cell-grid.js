import { make } from "./elements.js";

/** @import { Place } from "./aim.js" */

/** A square of cells that the arrow keys move through, as a screen reader expects of a grid. */
export class CellGrid {
  /** @type {HTMLElement[]} row by row */
  cells = [];
  /** The cell that Tab gives the focus to. */
  cursor = 0;

  /**
   * @param {HTMLElement} element
   * @param {number} size
   * @param {AbortSignal} signal
   */
  constructor(element, size, signal) {
    this.element = element;
    this.size = size;
    this.signal = signal;
    this.cells = Array.from({ length: size * size }, () =>
      make("div", { role: "gridcell", class: "cell", tabindex: "-1" }),
    );
    const rows = Array.from({ length: size }, (_, row) => this.cells.slice(row * size, (row + 1) * size));
    element.replaceChildren(...rows.map((cells) => make("div", { role: "row" }, ...cells)));
    element.style.setProperty("--size", String(size));
    this.#moveCursor(Math.floor((size - 1) / 2) * (size + 1));
    this.on("focusin", (cell) => this.#moveCursor(cell));
    this.on("keydown", (cell, event) => this.#step(cell, event));
  }

  /**
   * Listen for an event on any cell.
   * @template {keyof HTMLElementEventMap} Type
   * @param {Type} type
   * @param {(cell: number, event: HTMLElementEventMap[Type]) => void} listener
   */
  on(type, listener) {
    /** @param {HTMLElementEventMap[Type]} event */
    const onCell = (event) => {
      const cell = this.cells.findIndex((element) => element === event.target);
      if (cell >= 0) listener(cell, event);
    };
    this.element.addEventListener(type, onCell, { signal: this.signal });
  }

  /**
   * Listen for Enter or Space on a cell.
   * @param {(cell: number) => void} listener
   */
  onEnter(listener) {
    this.on("keydown", (cell, event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      if (!event.repeat) listener(cell);
    });
  }

  /** @param {number} cell */
  placeOf(cell) {
    return { row: Math.floor(cell / this.size), col: cell % this.size };
  }

  /** @param {Place} place */
  cellOf({ row, col }) {
    return row * this.size + col;
  }

  /**
   * Return where a point of the window lies, in fractions of cells.
   * @param {number} x
   * @param {number} y
   * @returns {Place}
   */
  placeAt(x, y) {
    const { left, top, width } = this.element.getBoundingClientRect();
    return { row: ((y - top) / width) * this.size, col: ((x - left) / width) * this.size };
  }

  /**
   * Return the cell under a point of the window, or null if the point is off the grid.
   * @param {number} x
   * @param {number} y
   */
  cellAt(x, y) {
    const { row, col } = this.placeAt(x, y);
    if (Math.min(row, col) < 0 || Math.max(row, col) >= this.size) return null;
    return this.cellOf({ row: Math.floor(row), col: Math.floor(col) });
  }

  /** @param {number} cell */
  #moveCursor(cell) {
    this.cells[this.cursor].tabIndex = -1;
    this.cells[cell].tabIndex = 0;
    this.cursor = cell;
  }

  /**
   * @param {number} cell
   * @param {KeyboardEvent} event
   */
  #step(cell, event) {
    const { row, col } = this.placeOf(cell);
    const last = this.size - 1;
    const next = {
      ArrowUp: { row: Math.max(row - 1, 0), col },
      ArrowDown: { row: Math.min(row + 1, last), col },
      ArrowLeft: { row, col: Math.max(col - 1, 0) },
      ArrowRight: { row, col: Math.min(col + 1, last) },
      Home: { row, col: 0 },
      End: { row, col: last },
      PageUp: { row: 0, col },
      PageDown: { row: last, col },
    }[event.key];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.cells[this.cellOf(next)].focus();
  }
}
