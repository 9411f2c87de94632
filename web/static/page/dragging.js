import { cornerForDrag } from "./aim.js";
import { animate } from "./effects.js";
import { drawPiece } from "./tray-view.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Table } from "./play-screen.js"
 * @typedef {{ pointer: number, slot: number, piece: Piece, x: number, y: number, held?: HTMLElement }} Drag
 */

/** A press that travels fewer pixels than this is a tap. */
const SLACK = 7;
/** Pixels between a finger and the bottom of the piece that it carries. */
const LIFT = 44;

/** Dragging a piece from the tray to the board, by mouse, finger or pen. */
export class Dragging {
  /** @type {Drag | null} */
  #drag = null;
  #dragged = false;
  #table;
  #onLift;

  /**
   * @param {Table} table
   * @param {() => void} onLift
   * @param {AbortSignal} signal
   */
  constructor(table, onLift, signal) {
    this.#table = table;
    this.#onLift = onLift;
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
    if (!drag.held && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < SLACK) return null;
    const { board, position } = this.#table;
    const cell = board.element.getBoundingClientRect().width / board.size;
    const [width, height] = [drag.piece.width * cell, drag.piece.height * cell];
    const left = event.clientX - width / 2;
    const top = event.clientY - (event.pointerType === "touch" ? height + LIFT : height / 2);
    const corner = cornerForDrag(position, drag.piece, board.placeAt(left, top));
    drag.held ??= this.#lift(drag, cell);
    drag.held.style.translate = `${left}px ${top}px`;
    const move = corner && { slot: drag.slot, ...corner };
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
    this.#onLift();
    const held = drawPiece(piece);
    held.classList.add("held");
    held.style.setProperty("--cell", `${cell}px`);
    document.body.append(held);
    this.#table.tray.slots[slot].classList.add("lifted");
    return held;
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (!this.#owns(event)) return;
    const move = this.#carry(event);
    if (!move) return void this.cancel();
    this.#drag?.held?.remove();
    this.#drag = null;
    this.#table.tray.slots[move.slot].classList.remove("lifted");
    this.#table.play(move);
  }
}
