import { cellsAt } from "../engine/piece.js";
import { CellGrid } from "./cell-grid.js";
import { byId } from "./elements.js";
import { tintOf } from "./tints.js";
import { outcomeName, placeName } from "./words.js";

/**
 * @import { Position } from "../engine/position.js"
 * @import { Move, Rules } from "../engine/rules.js"
 */

/** The board's blocks, and the translucent copy of a piece that is about to be placed. */
export class BoardView extends CellGrid {
  /** @type {Move | null} the move whose preview is on show */
  previewed = null;

  /**
   * @param {Rules} rules
   * @param {AbortSignal} signal
   */
  constructor({ size, box }, signal) {
    super(byId("board"), size, signal);
    if (!box) return;
    this.cells.forEach((element, cell) => {
      const { row, col } = this.placeOf(cell);
      element.classList.toggle("shaded", (Math.floor(row / box[0]) + Math.floor(col / box[1])) % 2 === 1);
    });
  }

  /**
   * @param {Position} position
   * @param {Uint8Array} tints
   * @param {number[]} doubtful the cells that a screenshot left unsure
   */
  show({ board }, tints, doubtful = []) {
    this.cells.forEach((element, cell) => {
      element.classList.toggle("filled", board[cell] === 1);
      element.dataset.tint = String(tints[cell]);
      const doubt = element.classList.toggle("doubtful", doubtful.includes(cell)) ? ", unsure" : "";
      element.ariaLabel = `${board[cell] ? "Filled" : "Empty"}${doubt}, ${placeName(this.placeOf(cell))}`;
    });
    this.clearPreview();
  }

  /**
   * Show where a move would put its piece, and make the lines that it would finish glow.
   * @param {Position} position
   * @param {Move} move inside the board, legal or not
   * @returns {string} the same in words
   */
  preview(position, move) {
    this.clearPreview();
    const piece = position.tray[move.slot];
    if (!piece) return "";
    this.previewed = move;
    const outcome = position.isLegal(move) ? position.after(move) : null;
    this.element.dataset.tint = String(tintOf(piece));
    for (const [row, col] of cellsAt(piece, move)) {
      this.cells[this.cellOf({ row, col })].classList.add(outcome ? "ghost" : "blocked");
    }
    for (const cell of outcome?.lines.flat() ?? []) this.cells[cell].classList.add("glow");
    return outcome ? `Fits: ${outcomeName(outcome)}.` : "Does not fit.";
  }

  clearPreview() {
    this.previewed = null;
    for (const element of this.cells) element.classList.remove("ghost", "blocked", "glow");
  }
}
