import { cornerForTap, tapForCorner } from "./aim.js";
import { shake } from "./effects.js";
import { onKeys } from "./elements.js";
import { announce } from "./notices.js";
import { pieceName } from "./words.js";

/** @import { Table } from "./play-screen.js" */

const REFUSAL_MS = 450;

/** Choosing a piece and then a cell: by tap, by click or by key. */
export class Choosing {
  /** @type {number | null} */
  #slot = null;
  #refusal = 0;
  #table;

  /**
   * @param {Table} table
   * @param {AbortSignal} signal
   */
  constructor(table, signal) {
    this.#table = table;
    const { board, tray } = table;
    tray.slots.forEach((button, slot) => {
      /** @param {MouseEvent} event */
      const toggle = (event) => (this.#slot === slot ? this.drop() : this.#choose(slot, event.detail === 0));
      button.addEventListener("click", toggle, { signal });
    });
    board.on("pointerover", (cell, event) => event.pointerType !== "touch" && this.#preview(cell));
    board.on("focusin", (cell) => announce(this.#preview(cell)));
    board.on("click", (cell) => this.#place(cell));
    board.onEnter((cell) => this.#place(cell));
    board.element.addEventListener("pointerleave", () => board.clearPreview(), { signal });
    const keys = { f: () => this.#findRoom(), escape: () => this.drop() };
    const slots = [0, 1, 2].map((slot) => [String(slot + 1), () => this.#choose(slot, true)]);
    onKeys({ ...keys, ...Object.fromEntries(slots) }, signal);
  }

  /** Choose no piece. */
  drop() {
    this.#slot = null;
    this.#table.tray.showChoice(null);
    this.#table.board.clearPreview();
  }

  /**
   * @param {number} slot
   * @param {boolean} byKey if so, the focus moves to the board: to the hint's cell, for the hint's piece
   */
  #choose(slot, byKey) {
    const { board, tray, position, advised } = this.#table;
    const piece = position.tray[slot];
    if (!piece) return announce(`Piece ${slot + 1} has been played.`);
    this.#slot = slot;
    tray.showChoice(slot);
    this.#table.pickUp();
    if (!byKey) return;
    const cell = advised?.slot === slot ? board.cellOf(tapForCorner(piece, advised)) : board.cursor;
    board.cells[cell].focus();
    announce(`Holding ${pieceName(piece)}. ${this.#preview(cell)}`);
  }

  /** @param {number} cell */
  #moveFor(cell) {
    const { board, position } = this.#table;
    const piece = this.#slot === null ? null : position.tray[this.#slot];
    if (this.#slot === null || !piece) return null;
    return { slot: this.#slot, ...cornerForTap(piece, board.placeOf(cell), board.size) };
  }

  /** @param {number} cell */
  #preview(cell) {
    const move = this.#moveFor(cell);
    clearTimeout(this.#refusal);
    return move ? this.#table.board.preview(this.#table.position, move) : "";
  }

  /** @param {number} cell */
  #place(cell) {
    const { board, tray, position, sound } = this.#table;
    const move = this.#moveFor(cell);
    if (!move) return announce("Choose a piece first: press 1, 2 or 3.");
    if (position.isLegal(move)) return this.#table.play(move);
    announce(this.#preview(cell));
    sound.refuse();
    [tray.slots[move.slot], ...board.element.querySelectorAll(".blocked")].forEach(shake);
    if (!board.cells[cell].matches(":focus-visible")) {
      this.#refusal = setTimeout(() => board.clearPreview(), REFUSAL_MS);
    }
  }

  /** Move the focus to the next cell, in reading order, at which the chosen piece fits. */
  #findRoom() {
    const { board, position } = this.#table;
    const piece = this.#slot === null ? null : position.tray[this.#slot];
    if (!piece) return announce("Choose a piece first: press 1, 2 or 3.");
    const moves = position.legalMoves().filter(({ slot }) => slot === this.#slot);
    const cells = moves.map((move) => board.cellOf(tapForCorner(piece, move)));
    if (cells.length === 0) return announce("This piece has no room.");
    board.cells[cells.find((cell) => cell > board.cursor) ?? cells[0]].focus();
  }
}
