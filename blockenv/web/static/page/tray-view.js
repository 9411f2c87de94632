import { turned } from "../engine/piece.js";
import { drawPiece } from "./diagrams.js";
import { byId, make } from "./elements.js";
import { pieceName } from "./words.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 */

/** With more pieces in view than this, the preview takes two rows. */
const MOST_IN_A_ROW = 5;

/** The tray's slots, each a button that shows its piece as the player has turned it, and the preview beside them. */
export class TrayView {
  /** @type {number[]} each slot's clockwise quarter turns: the fewest that give the shape on show */
  #turns = [];
  /** @type {number[]} */
  #doubtful = [];
  #position;

  /**
   * @param {Position} position
   * @param {boolean} editable whether the preview's places are buttons too
   */
  constructor(position, editable = false) {
    const { traySize, preview, turning } = position.rules;
    this.#position = position;
    this.slots = position.tray.map(() => make("button", { type: "button", class: "slot" }));
    this.coming = Array.from({ length: preview }, () =>
      editable ? make("button", { type: "button" }) : make("span", { role: "img" }),
    );
    byId("tray").replaceChildren(...this.slots);
    byId("preview").replaceChildren(...this.coming);
    byId("preview").hidden = preview === 0;
    const columns = traySize + preview > MOST_IN_A_ROW ? Math.ceil(preview / 2) : preview;
    byId("tray-row").style.cssText = `--slots:${traySize};--columns:${columns}`;
    document.body.classList.toggle("turning", turning);
    for (const keys of document.querySelectorAll(".slot-keys")) {
      keys.replaceChildren(...this.slots.flatMap((_, slot) => [make("kbd", {}, String(slot + 1)), " "]));
    }
  }

  /** The tray and the preview in words. */
  get spoken() {
    return [...this.slots, ...this.coming].map((place) => `${place.ariaLabel}.`).join(" ");
  }

  /**
   * Return a slot's piece as it is on show.
   * @param {number} slot
   */
  pieceIn(slot) {
    const piece = this.#position.tray[slot];
    return piece && turned(piece, this.#turns[slot] ?? 0);
  }

  /**
   * Return the move that puts a slot's piece, as it is on show, at this corner.
   * @param {number} slot
   * @param {import("./aim.js").Place} corner
   * @returns {import("../engine/rules.js").Move}
   */
  moveTo(slot, { row, col }) {
    return { slot, row, col, turn: this.#turns[slot] ?? 0 };
  }

  /**
   * Show a slot's piece after so many turns, by default one more. Of turns that give one shape, the lowest is kept.
   * @param {number} slot
   * @param {number} turns
   */
  turn(slot, turns = (this.#turns[slot] ?? 0) + 1) {
    const piece = this.#position.tray[slot];
    if (!piece) return;
    const pictures = this.#position.rules.turns.map((turn) => turned(piece, turn).picture);
    this.#turns[slot] = pictures.indexOf(pictures[turns % pictures.length]);
    this.#draw();
  }

  /**
   * @param {Position} position
   * @param {object} [details]
   * @param {number[]} [details.doubtful] the slots that a screenshot left unsure
   * @param {number} [details.played] the slot that was just played. The others then keep their turns
   */
  show(position, { doubtful = [], played } = {}) {
    this.#turns = played === undefined ? [] : this.#turns.fill(0, played, played + 1);
    // A new piece is seen to arrive, even if it looks like the last one.
    if (played !== undefined) delete this.slots[played].dataset.picture;
    this.#position = position;
    this.#doubtful = doubtful;
    this.#draw();
  }

  /** @param {number | null} chosen */
  showChoice(chosen) {
    this.slots.forEach((button, slot) => {
      button.ariaPressed = String(slot === chosen);
      button.ariaDisabled = String(!button.dataset.picture);
    });
  }

  #draw() {
    const position = this.#position;
    this.slots.forEach((button, slot) => {
      const piece = position.tray[slot];
      const stuck = button.classList.toggle("stuck", piece !== null && !position.hasRoom(piece));
      const doubt = button.classList.toggle("doubtful", this.#doubtful.includes(slot));
      fill(button, `Piece ${slot + 1}`, this.pieceIn(slot));
      button.ariaLabel += `${doubt ? ", unsure" : ""}${stuck ? ", no room" : ""}`;
    });
    this.coming.forEach((place, index) => fill(place, `Next piece ${index + 1}`, position.preview[index]));
  }
}

/**
 * @param {HTMLElement} place
 * @param {string} name
 * @param {Piece | null | undefined} piece
 */
function fill(place, name, piece) {
  place.ariaLabel = `${name}: ${piece ? pieceName(piece) : "none"}`;
  if (place.dataset.picture === (piece?.picture ?? "")) return;
  place.dataset.picture = piece?.picture ?? "";
  place.replaceChildren(...(piece ? [drawPiece(piece)] : []));
}
