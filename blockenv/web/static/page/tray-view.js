import { byId, make } from "./elements.js";
import { tintOf } from "./tints.js";
import { pieceName } from "./words.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 */

/**
 * A drawing of a piece, whose cells are as large as the CSS variable `--cell` says.
 * @param {Piece} piece
 */
export function drawPiece(piece) {
  const blocks = piece.cells.map(([row, col]) => {
    const block = make("span", { class: "block" });
    block.style.gridArea = `${row + 1} / ${col + 1}`;
    return block;
  });
  const drawing = make("span", { class: "piece", "data-tint": String(tintOf(piece)) }, ...blocks);
  drawing.style.setProperty("--side", String(Math.max(piece.height, piece.width)));
  return drawing;
}

/** The three slots, each a button. */
export class TrayView {
  slots = [0, 1, 2].map(() => make("button", { type: "button", class: "slot" }));

  constructor() {
    byId("tray").replaceChildren(...this.slots);
  }

  /** The tray in words. */
  get spoken() {
    return this.slots.map((button) => `${button.ariaLabel}.`).join(" ");
  }

  /**
   * @param {Position} position
   * @param {number[]} doubtful the slots that a screenshot left unsure
   */
  show(position, doubtful = []) {
    this.slots.forEach((button, slot) => {
      const piece = position.tray[slot];
      const stuck = piece !== null && !position.hasRoom(piece);
      if (button.dataset.picture !== (piece?.picture ?? "")) {
        button.dataset.picture = piece?.picture ?? "";
        button.replaceChildren(...(piece ? [drawPiece(piece)] : []));
      }
      button.classList.toggle("stuck", stuck);
      const doubt = button.classList.toggle("doubtful", doubtful.includes(slot)) ? ", unsure" : "";
      const notes = doubt + (stuck ? ", no room" : "");
      button.ariaLabel = `Piece ${slot + 1}: ${piece ? pieceName(piece) : "none"}${notes}`;
    });
  }

  /** @param {number | null} chosen */
  showChoice(chosen) {
    this.slots.forEach((button, slot) => {
      button.ariaPressed = String(slot === chosen);
      button.ariaDisabled = String(!button.dataset.picture);
    });
  }
}
