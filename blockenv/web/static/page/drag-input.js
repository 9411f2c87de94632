import { cornerForDrag, draggedEdge } from "./aim.js";
import { drawPiece } from "./diagrams.js";
import { animate } from "./effects.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Place } from "./aim.js"
 * @import { Table } from "./play-screen.js"
 * @import { TapInput } from "./tap-input.js"
 *
 * @typedef {object} Drag
 * @property {number} pointer
 * @property {number} slot
 * @property {number} x where the press began
 * @property {number} y
 * @property {DOMRect} grid where the board was then
 * @property {HTMLElement} [held] the copy of the piece that follows the pointer
 * @property {PointerEvent} [last] its latest movement
 * @property {boolean} [away] whether it has reached the board. Until then it counts as an unsteady tap
 */

/** How far, in pixels, a press travels before the piece follows it. */
const SLACK = 7;
/** A press that ends no more than this many pixels nearer to the board is a slip, and plays nothing. */
const [FINGER_SLIP, MOUSE_SLIP] = [52, 12];
/** Pixels between a finger and the bottom of the piece that it carries, where there is room. */
const LIFT = 44;
/** No cell needs a finger nearer than this to the bottom of the window, where a phone has its own gestures. */
const EDGE = 32;

/** Dragging a piece from the tray to the board, by mouse, finger or pen. */
export class DragInput {
  /** @type {Drag | null} */
  #drag = null;
  #dragged = false;
  #table;
  #taps;

  /**
   * @param {Table} table
   * @param {TapInput} taps
   * @param {AbortSignal} signal
   */
  constructor(table, taps, signal) {
    this.#table = table;
    this.#taps = taps;
    table.tray.slots.forEach((button, slot) => {
      button.addEventListener("pointerdown", (event) => this.#press(slot, event), { signal });
      button.addEventListener("pointermove", (event) => this.#carry(event), { signal });
      button.addEventListener("pointerup", (event) => this.#release(event), { signal });
      button.addEventListener("lostpointercapture", (event) => this.#owns(event) && this.cancel(), {
        signal,
      });
      button.addEventListener("contextmenu", (event) => this.#drag && event.preventDefault(), { signal });
      // The click that ends a drag must not also choose the piece. A click from a key has no `detail`.
      const swallow = (/** @type {MouseEvent} */ event) =>
        this.#dragged && event.detail > 0 && event.stopImmediatePropagation();
      button.addEventListener("click", swallow, { signal, capture: true });
    });
    // Turning the phone moves the board under the finger.
    window.addEventListener("resize", () => this.cancel(), { signal });
    screen.orientation?.addEventListener("change", () => this.cancel(), { signal });
    signal.addEventListener("abort", () => this.cancel());
  }

  /**
   * Turn the piece that is being dragged.
   * @returns whether there is one
   */
  turn() {
    const drag = this.#drag;
    if (!drag?.last) return false;
    this.#table.tray.turn(drag.slot);
    this.#carry(drag.last);
    return true;
  }

  /** End the drag with no move, and fly the piece back to its slot. */
  async cancel() {
    const drag = this.#drag;
    this.#drag = null;
    if (!drag?.held) return;
    const button = this.#table.tray.slots[drag.slot];
    const home = (button.firstElementChild ?? button).getBoundingClientRect();
    const scale = home.width / drag.held.offsetWidth;
    this.#table.board.clearPreview();
    const frames = { translate: `${home.left}px ${home.top}px`, scale: String(scale) };
    await animate(drag.held, frames, { duration: 180 });
    drag.held.remove();
    button.classList.toggle("lifted", this.#carries(drag.slot));
  }

  /** @param {number} slot */
  #carries(slot) {
    return this.#drag?.slot === slot && this.#drag.held !== undefined;
  }

  /** @param {PointerEvent} event */
  #owns(event) {
    return this.#drag?.pointer === event.pointerId;
  }

  /**
   * @param {number} slot
   * @param {PointerEvent} event
   */
  #press(slot, event) {
    if (this.#drag || !this.#table.tray.pieceIn(slot) || event.button !== 0) return;
    this.#dragged = false;
    const grid = this.#table.board.element.getBoundingClientRect();
    this.#drag = { pointer: event.pointerId, slot, x: event.clientX, y: event.clientY, grid };
    this.#table.tray.slots[slot].setPointerCapture(event.pointerId);
  }

  /**
   * Move the piece with the pointer.
   * @param {PointerEvent} event
   * @returns the move that letting go would play, if any
   */
  #carry(event) {
    const drag = this.#drag;
    if (!drag || !this.#owns(event)) return null;
    const { clientX: x, clientY: y } = event;
    if (!drag.held && Math.hypot(x - drag.x, y - drag.y) < SLACK) return null;
    const { board, position, tray } = this.#table;
    const grid = board.element.getBoundingClientRect();
    // The board can move before the resize event comes.
    if (grid.left !== drag.grid.left || grid.top !== drag.grid.top) {
      this.cancel();
      return null;
    }

    // A move needs the pointer on the board's side of a line that no slip can cross.
    const slip = event.pointerType === "mouse" ? MOUSE_SLIP : FINGER_SLIP;
    const trayBelow = tray.slots[0].getBoundingClientRect().left < grid.right;
    const lowest = trayBelow ? Math.min(grid.bottom, drag.y - slip) : innerHeight - EDGE;
    const rightmost = trayBelow ? Infinity : Math.min(grid.right, drag.x - slip);
    const onBoard = trayBelow ? y < lowest : x < rightmost;
    if (onBoard) {
      drag.away = true;
      this.#taps.drop();
    }

    const cell = grid.width / board.size;
    const piece = /** @type {Piece} */ (tray.pieceIn(drag.slot));
    const [width, height] = [piece.width * cell, piece.height * cell];
    const offset = event.pointerType === "touch" ? -LIFT : height / 2;
    const left = onBoard ? draggedEdge(x, width / 2, rightmost, grid.right, cell) - width : x - width / 2;
    const top = onBoard ? draggedEdge(y, offset, lowest, grid.bottom, cell) - height : y - height / 2;
    drag.last = event;
    if (drag.held?.dataset.picture !== piece.picture) {
      drag.held?.remove();
      drag.held = this.#lift(drag.slot, piece, cell);
    }
    drag.held.style.translate = `${left}px ${top}px`;
    drag.held.classList.toggle("home", !onBoard);

    const fits = (/** @type {Place} */ place) => position.isLegal(tray.moveTo(drag.slot, place));
    const corner = onBoard && cornerForDrag(fits, board.placeAt(left, top));
    const move = corner ? tray.moveTo(drag.slot, corner) : null;
    if (move) board.preview(position, move);
    else board.clearPreview();
    return move;
  }

  /**
   * @param {number} slot
   * @param {Piece} piece
   * @param {number} cell a board cell's width in pixels
   */
  #lift(slot, piece, cell) {
    this.#dragged = true;
    this.#table.pickUp();
    const held = drawPiece(piece);
    held.classList.add("held");
    held.dataset.picture = piece.picture;
    held.style.setProperty("--cell", `${cell}px`);
    document.body.append(held);
    this.#table.tray.slots[slot].classList.add("lifted");
    return held;
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const drag = this.#drag;
    if (!drag || !this.#owns(event)) return;
    const move = this.#carry(event);
    if (this.#drag && drag.held && !drag.away) this.#taps.toggle(drag.slot);
    if (!move) return void this.cancel();
    drag.held?.remove();
    this.#drag = null;
    this.#table.tray.slots[move.slot].classList.remove("lifted");
    this.#table.play(move);
  }
}
