import { Position } from "../engine/position.js";
import { BoardView } from "./board-view.js";
import { celebrate } from "./effects.js";
import { byId, onClick, onKeys } from "./elements.js";
import { HintPanel } from "./hint-panel.js";
import { linkTo, showLink } from "./links.js";
import { announce, notify } from "./notices.js";
import { allowPainting } from "./painting.js";
import { pickPiece } from "./piece-picker.js";
import { copyLink } from "./sharing.js";
import { tintPlaced } from "./tints.js";
import { TrayView } from "./tray-view.js";
import { outcomeName } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Adviser } from "./adviser.js"
 * @import { Listing } from "./catalog.js"
 * @import { Sound } from "./sound.js"
 */

/** A position from a game elsewhere. It lives in the link alone, so the saved game is left as it is. */
export class SetupScreen {
  #streak = /** @type {HTMLSelectElement} */ (byId("streak"));
  #tray = new TrayView();
  #listing;
  #sound;
  #tints;
  #board;
  #panel;

  /**
   * @param {Listing} listing
   * @param {Position} position
   * @param {{ adviser: Adviser, sound: Sound }} services
   * @param {AbortSignal} signal
   */
  constructor(listing, position, { adviser, sound }, signal) {
    const { rules } = listing;
    this.position = position;
    this.#listing = listing;
    this.#sound = sound;
    this.#tints = new Uint8Array(rules.size ** 2);
    this.#board = new BoardView(rules, signal);
    this.#panel = new HintPanel(this, adviser, listing.weights, signal);

    const streaks = Array.from(
      { length: rules.highestStreak + 1 },
      (_, streak) => new Option(String(streak)),
    );
    this.#streak.replaceChildren(...streaks);
    byId("streak-field").hidden = rules.highestStreak <= 1;
    byId("worth").textContent = "Set up a position";
    byId("worth").classList.remove("hot");
    document.body.dataset.screen = "setup";
    this.#listen(signal);
    this.#show(position);
  }

  prompt() {
    if (this.position.fullLines().length > 0)
      return "A full line would have cleared. Empty one of its cells.";
    if (!this.position.tray.some(Boolean))
      return "Paint the filled cells, then tap each slot to pick its piece.";
    return this.position.dead ? "None of these pieces fits." : "Press Hint when it matches your game.";
  }

  /** @param {Move} move */
  play(move) {
    const outcome = this.position.after(move);
    tintPlaced(this.#tints, this.position.tray[move.slot], outcome);
    this.#show(outcome.position);
    celebrate(this.#board, this.#tints, outcome, false);
    this.#sound.move(outcome);
    announce(`${outcomeName(outcome)}.`);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    const isFilled = (/** @type {number} */ cell) => this.position.board[cell] === 1;
    allowPainting(this.#board, isFilled, (cell, filled) => {
      const board = this.position.board.slice();
      board[cell] = Number(filled);
      this.#tints[cell] = 0;
      this.#show(this.position.with({ board }));
      announce(filled ? "Filled." : "Empty.");
    });
    this.#tray.slots.forEach((button, slot) => {
      const pick = async () => {
        const tray = [...this.position.tray];
        tray[slot] = await pickPiece(this.position, slot);
        if (!signal.aborted) this.#show(this.position.with({ tray }));
      };
      button.ariaHasPopup = "dialog";
      button.addEventListener("click", pick, { signal });
      onKeys({ [slot + 1]: pick }, signal);
    });
    const setStreak = () => this.#show(this.position.with({ streak: this.#streak.selectedIndex }));
    this.#streak.addEventListener("change", setStreak, { signal });
    onClick("wipe", () => this.#show(new Position(this.#listing.rules)), signal);
    const share = async () => {
      const link = linkTo({ listing: this.#listing, position: this.position });
      const told = await copyLink(link);
      notify(told, { brief: !told.includes(link) });
    };
    onClick("share", share, signal);
  }

  /** @param {Position} position */
  #show(position) {
    this.position = position;
    this.#board.show(position, this.#tints);
    this.#tray.show(position);
    this.#streak.selectedIndex = position.streak;
    this.#panel.reset();
    showLink({ listing: this.#listing, position });
  }
}
