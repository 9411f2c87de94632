import { drawPiece } from "./diagrams.js";
import { byId, make } from "./elements.js";
import { pieceName } from "./words.js";

/** @import { Position } from "../engine/position.js" */

/** The tray's slots, each a button. */
export class TrayView {
  /** @param {Position} position */
  constructor({ tray }) {
    this.slots = tray.map(() => make("button", { type: "button", class: "slot" }));
    byId("tray").replaceChildren(...this.slots);
    for (const keys of document.querySelectorAll(".slot-keys")) {
      keys.replaceChildren(...tray.flatMap((_, slot) => [make("kbd", {}, String(slot + 1)), " "]));
    }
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
