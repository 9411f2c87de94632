import { cornerForDrag, liftedBottom } from "./aim.js";
import { animate } from "./effects.js";
import { drawPiece } from "./tray-view.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Choosing } from "./choosing.js"
 * @import { Table } from "./play-screen.js"
 *
 * @typedef {object} Drag
 * @property {number} pointer
 * @property {number} slot
 * @property {Piece} piece
 * @property {number} x where the press began
 * @property {number} y
 * @property {HTMLElement} [held] the copy of the piece that follows the pointer
 * @property {boolean} [away] whether it has left the tray. Until then it is an unsteady tap
 */

/** In pixels: how far a press travels before the piece follows it, and before it can be a move. */
const [SLACK, SLIP] = [7, 20];
/** No cell needs a finger nearer than this to the bottom of the window, where a phone has its own gestures. */
const EDGE = 32;

/** Dragging a piece from the tray to the board, by mouse, finger or pen. */
export class Dragging {
  /** @type {Drag | null} */
  #drag = null;
  #dragged = false;
  #table;
  #choosing;

  /**
   * @param {Table} table
   * @param {Choosing} choosing
   * @param {AbortSignal} signal
   */
  constructor(table, choosing, signal) {
    this.#table = table;
    this.#choosing = choosing;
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
    signal.addEventListener("abort", () => this.cancel());
  }

  /** Fly the piece back to its slot. */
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
    const piece = this.#table.position.tray[slot];
    if (this.#drag || !piece || event.button !== 0) return;
    this.#dragged = false;
    this.#drag = { pointer: event.pointerId, slot, piece, x: event.clientX, y: event.clientY };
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
    const travelled = Math.hypot(x - drag.x, y - drag.y);
    if (!drag.held && travelled < SLACK) return null;
    const { board, position } = this.#table;
    const [grid, tray] = [board.element, this.#table.tray.slots[0]].map((part) =>
      part.getBoundingClientRect(),
    );
    const trayBelow = tray.left < grid.right;
    const atTray = trayBelow ? y >= tray.top : x >= tray.left;
    if (!atTray && travelled >= SLIP) {
      drag.away = true;
      this.#choosing.drop();
    }

    const cell = grid.width / board.size;
    const [width, height] = [drag.piece.width * cell, drag.piece.height * cell];
    const floor = Math.min(trayBelow ? tray.top : Infinity, innerHeight - EDGE);
    const lifted = event.pointerType === "touch" && !atTray;
    const left = x - width / 2;
    const top = lifted ? liftedBottom(y, floor, grid.bottom, cell) - height : y - height / 2;
    drag.held ??= this.#lift(drag, cell);
    drag.held.style.translate = `${left}px ${top}px`;
    drag.held.classList.toggle("home", atTray);

    const corner = drag.away && !atTray && cornerForDrag(position, drag.piece, board.placeAt(left, top));
    const move = corner ? { slot: drag.slot, ...corner } : null;
    if (move) board.preview(position, move);
    else board.clearPreview();
    return move;
  }

  /**
   * @param {Drag} drag
   * @param {number} cell a board cell's width in pixels
   */
  #lift({ slot, piece }, cell) {
    this.#dragged = true;
    this.#table.pickUp();
    const held = drawPiece(piece);
    held.classList.add("held");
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
    if (drag.held && !drag.away) this.#choosing.toggle(drag.slot);
    if (!move) return void this.cancel();
    drag.held?.remove();
    this.#drag = null;
    this.#table.tray.slots[move.slot].classList.remove("lifted");
    this.#table.play(move);
  }
}
