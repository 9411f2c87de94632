import { cornerForTap, tapForCorner } from "./aim.js";
import { shake } from "./effects.js";
import { onKeys } from "./elements.js";
import { announce } from "./notices.js";
import { pieceName } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Table } from "./play-screen.js"
 */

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
      button.addEventListener("click", (event) => this.toggle(slot, event.detail === 0), { signal });
    });
    board.on(
      "pointerover",
      (cell, event) => event.pointerType !== "touch" && this.#preview(this.#tapped(cell)),
    );
    board.on("focusin", (cell) => announce(this.#preview(this.#centredOn(cell))));
    board.on("click", (cell) => this.#place(this.#tapped(cell), cell));
    board.onEnter((cell) => this.#place(this.#centredOn(cell), cell));
    board.element.addEventListener("pointerleave", () => board.clearPreview(), { signal });
    const keys = { f: () => this.#findRoom(), escape: () => this.drop() };
    const slots = [0, 1, 2].map((slot) => [String(slot + 1), () => this.#choose(slot, true)]);
    onKeys({ ...keys, ...Object.fromEntries(slots) }, signal);
  }

  /**
   * Choose a piece, or put it back.
   * @param {number} slot
   */
  toggle(slot, byKey = false) {
    if (this.#slot === slot) this.drop();
    else this.#choose(slot, byKey);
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
    const { board, tray, position, marks } = this.#table;
    const piece = position.tray[slot];
    if (!piece) return announce(`Piece ${slot + 1} has been played.`);
    this.#slot = slot;
    tray.showChoice(slot);
    this.#table.pickUp();
    if (!byKey) return;
    const advised = marks.find(({ step }) => step.slot === slot)?.step;
    const cell = advised ? board.cellOf(tapForCorner(piece, advised)) : board.cursor;
    board.cells[cell].focus();
    announce(`Holding ${pieceName(piece)}. ${this.#preview(this.#centredOn(cell))}`);
  }

  /** @param {number} cell */
  #centredOn(cell) {
    const { board, position } = this.#table;
    const piece = this.#slot === null ? null : position.tray[this.#slot];
    if (this.#slot === null || !piece) return null;
    return { slot: this.#slot, ...cornerForTap(piece, board.placeOf(cell), board.size) };
  }

  /**
   * A tap on the chosen piece's number in a plan means that step, even where the number is off its middle.
   * @param {number} cell
   */
  #tapped(cell) {
    const { board, position, marks } = this.#table;
    const move = this.#centredOn(cell);
    if (!move) return null;
    const picture = position.tray[move.slot]?.picture;
    const mark = marks.find(({ piece, place }) => piece.picture === picture && board.cellOf(place) === cell);
    return mark ? { ...move, row: mark.step.row, col: mark.step.col } : move;
  }

  /** @param {Move | null} move */
  #preview(move) {
    clearTimeout(this.#refusal);
    return move ? this.#table.board.preview(this.#table.position, move) : "";
  }

  /**
   * @param {Move | null} move
   * @param {number} cell
   */
  #place(move, cell) {
    const { board, tray, position, sound } = this.#table;
    if (!move) return announce("Choose a piece first: press 1, 2 or 3.");
    if (position.isLegal(move)) return this.#table.play(move);
    announce(this.#preview(move));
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
