import { cornerForTap, tapForCorner } from "./aim.js";
import { shake } from "./effects.js";
import { onKeys } from "./elements.js";
import { announce } from "./notices.js";
import { pieceName } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Table } from "./play-screen.js"
 */

/** How long a refused move stays drawn. */
const REFUSAL_MS = 450;
/** A press that travels fewer pixels than this stays on the cell where it began. */
const SLACK = 14;
const NO_PIECE = "Choose a piece first: tap it, or press its number.";

/** Placing a piece by choosing it and then a cell: by tap, by click or by key. */
export class TapInput {
  /** @type {number | null} */
  #slot = null;
  /** @type {{ pointer: number, x: number, y: number, cell: number | null, slack: number } | null} */
  #press = null;
  /** @type {number | null} the cell under the mouse, until a key moves the focus */
  #hovered = null;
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
    board.on("pointerdown", (cell, event) => this.#start(cell, event));
    window.addEventListener("pointermove", (event) => this.#follow(event), { signal });
    window.addEventListener("pointerup", (event) => this.#lift(event), { signal });
    for (const type of ["pointercancel", "resize"]) {
      window.addEventListener(type, () => this.#cancelPress(), { signal });
    }
    board.on("contextmenu", (_, event) => this.#press && event.preventDefault());
    board.on("pointermove", (cell, { pointerType }) => {
      if (pointerType === "touch" || this.#press) return;
      this.#hovered = cell;
      if (this.#slot !== null) this.#preview(this.#tapped(cell));
    });
    const leave = (/** @type {PointerEvent} */ { pointerType }) => {
      this.#hovered = null;
      if (pointerType !== "touch") board.clearPreview();
    };
    board.element.addEventListener("pointerleave", leave, { signal });
    // A screen reader may click without pressing first. Its click has no `detail`.
    board.on("click", (cell, { detail }) => {
      if (detail === 0 && this.#slot !== null) this.#place(this.#tapped(cell), cell);
    });

    // The focus is the keyboard's cursor, so a press does not move it.
    board.on("mousedown", (_, event) => event.preventDefault());
    board.on("focusin", (cell) => {
      if (cell !== this.#hovered) this.#hovered = null;
      announce(this.#preview(this.#centredOn(cell)));
    });
    // Enter plays what is previewed, wherever the mouse has taken that.
    board.onEnter((cell) =>
      this.#place(this.#slot === null ? null : (board.previewed ?? this.#centredOn(cell)), cell),
    );
    const keys = { f: () => this.#findRoom(), escape: () => this.drop() };
    const slots = tray.slots.map((_, slot) => [String(slot + 1), () => this.#choose(slot, true)]);
    onKeys({ ...keys, ...Object.fromEntries(slots) }, signal);
  }

  /**
   * Choose a piece. If it is chosen already, turn it, or put it back where the rules have no turning.
   * @param {number} slot
   */
  toggle(slot, byKey = false) {
    if (this.#slot !== slot) this.#choose(slot, byKey);
    else if (this.#table.position.rules.turning) this.turn();
    else this.drop();
  }

  /** Turn the chosen piece. With none chosen, choose the hint's piece or else the first. */
  turn(byKey = false) {
    const { board, tray, position, marks } = this.#table;
    const slot = this.#slot ?? marks.at(0)?.step.slot ?? position.tray.findIndex(Boolean);
    if (this.#slot === null) this.#choose(slot, byKey);
    else this.#table.pickUp();
    tray.turn(slot);
    const cell = this.#press?.cell ?? this.#hovered ?? (board.previewed ? board.cursor : null);
    const outcome = this.#preview(cell === null ? null : this.#centredOn(cell));
    announce(`Turned. ${tray.slots[slot].ariaLabel}. ${outcome}`);
  }

  /** The chosen piece as it is on show, or null. */
  get #piece() {
    return this.#slot === null ? null : this.#table.tray.pieceIn(this.#slot);
  }

  /** Put the chosen piece back. */
  drop() {
    this.#slot = this.#press = null;
    this.#table.tray.showChoice(null);
    this.#table.board.clearPreview();
  }

  /**
   * @param {number} slot
   * @param {boolean} byKey if so, the focus moves to the board: to the hint's cell, or else to the mouse's
   */
  #choose(slot, byKey) {
    const { board, tray, marks } = this.#table;
    const piece = tray.pieceIn(slot);
    if (!piece) return announce(`Piece ${slot + 1} has been played.`);
    this.#slot = slot;
    tray.showChoice(slot);
    board.clearPreview();
    this.#table.pickUp();
    if (!byKey) return;
    const advised = marks.find(
      (mark) => mark.step.slot === slot && mark.piece.picture === piece.picture,
    )?.step;
    const cell = advised ? board.cellOf(tapForCorner(piece, advised)) : (this.#hovered ?? board.cursor);
    board.cells[cell].focus();
    announce(`Holding ${pieceName(piece)}. ${this.#preview(this.#centredOn(cell))}`);
  }

  /**
   * Preview the move under a press on the board. Lifting will play it.
   * @param {number} cell
   * @param {PointerEvent} event
   */
  #start(cell, { button, isPrimary, pointerId, pointerType, clientX, clientY }) {
    if (button !== 0 || !isPrimary) return;
    const [move, shown] = [this.#tapped(cell), this.#table.board.previewed];
    if (!move) return announce(NO_PIECE);
    this.#preview(move);
    // Keys may have put the preview elsewhere. A click then only brings it back to the mouse.
    if (pointerType === "mouse" && shown && (shown.row !== move.row || shown.col !== move.col)) return;
    const slack = pointerType === "mouse" ? 0 : SLACK;
    this.#press = { pointer: pointerId, x: clientX, y: clientY, cell, slack };
  }

  /** @param {PointerEvent} event */
  #follow({ pointerId, clientX: x, clientY: y }) {
    const press = this.#press;
    if (press?.pointer !== pointerId || Math.hypot(x - press.x, y - press.y) < press.slack) return;
    press.slack = 0;
    press.cell = this.#table.board.cellAt(x, y);
    this.#preview(press.cell === null ? null : this.#tapped(press.cell));
  }

  /** @param {PointerEvent} event */
  #lift({ pointerId }) {
    if (this.#press?.pointer !== pointerId) return;
    const { cell } = this.#press;
    this.#press = null;
    if (cell !== null) this.#place(this.#tapped(cell), cell);
  }

  #cancelPress() {
    if (this.#press) this.#preview(null);
    this.#press = null;
  }

  /**
   * Return the move that puts the chosen piece's middle on this cell, or null if no piece is chosen.
   * @param {number} cell
   */
  #centredOn(cell) {
    const { board, tray } = this.#table;
    const piece = this.#piece;
    if (this.#slot === null || !piece) return null;
    return tray.moveTo(this.#slot, cornerForTap(piece, board.placeOf(cell), board.size));
  }

  /**
   * Return the move that a tap on this cell means. On the chosen piece's dot or number, that is the hint's move.
   * @param {number} cell
   */
  #tapped(cell) {
    const { board, marks } = this.#table;
    const move = this.#centredOn(cell);
    if (!move) return null;
    const picture = this.#piece?.picture;
    const mark = marks.find(({ piece, place }) => piece.picture === picture && board.cellOf(place) === cell);
    return mark ? { ...move, row: mark.step.row, col: mark.step.col } : move;
  }

  /**
   * Show a move's preview, or none, and return it in words.
   * @param {Move | null} move
   */
  #preview(move) {
    clearTimeout(this.#refusal);
    if (!move) this.#table.board.clearPreview();
    return move ? this.#table.board.preview(this.#table.position, move) : "";
  }

  /**
   * @param {Move | null} move
   * @param {number} cell
   */
  #place(move, cell) {
    const { board, tray, position, sound } = this.#table;
    if (!move) return announce(NO_PIECE);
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
    const { board, tray, position } = this.#table;
    const [slot, piece] = [this.#slot, this.#piece];
    if (slot === null || !piece) return announce(NO_PIECE);
    const corners = board.cells.map((_, cell) => board.placeOf(cell));
    const free = corners.filter((corner) => position.isLegal(tray.moveTo(slot, corner)));
    const cells = free.map((corner) => board.cellOf(tapForCorner(piece, corner)));
    if (cells.length === 0) {
      return announce(position.hasRoom(piece) ? "Turn this piece to find room." : "This piece has no room.");
    }
    board.cells[cells.find((cell) => cell > board.cursor) ?? cells[0]].focus();
  }
}
