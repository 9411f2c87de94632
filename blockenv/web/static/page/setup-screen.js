import { Position } from "../engine/position.js";
import { BoardView } from "./board-view.js";
import { closeDialogs } from "./dialogs.js";
import { ignoreSecondTap } from "./double-taps.js";
import { draftOf } from "./drafts.js";
import { celebrate, shake } from "./effects.js";
import { byId, onClick, onKeys } from "./elements.js";
import { HintPanel } from "./hint-panel.js";
import { linkTo, showLink } from "./links.js";
import { announce, clearNotices, notify, withdraw } from "./notices.js";
import { allowPainting } from "./painting.js";
import { onPicture, readPicture } from "./pictures.js";
import { pickPiece } from "./piece-picker.js";
import { copyLink } from "./sharing.js";
import { streakFields } from "./streak-fields.js";
import { tintPlaced } from "./tints.js";
import { TrayView } from "./tray-view.js";
import { causeOf, outcomeName, sentence } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 * @import { Draft, Drafts } from "./drafts.js"
 * @import { Services } from "./main.js"
 */

const READING = "Reading the screenshot…";

/** A position from a game elsewhere. The saved game is left as it is. */
export class SetupScreen {
  #tray = new TrayView();
  /** @type {File | null} the screenshot that is being read */
  #picture = null;
  #listing;
  #drafts;
  #services;
  #board;
  #panel;
  #showStreak;

  /**
   * @param {Listing} listing
   * @param {Drafts} drafts
   * @param {Services} services
   * @param {AbortSignal} signal
   */
  constructor(listing, drafts, services, signal) {
    const { rules } = listing;
    this.#listing = listing;
    this.#drafts = drafts;
    this.#services = services;
    this.#board = new BoardView(rules, signal);
    this.#panel = new HintPanel(this, services, listing.weights, signal);

    this.#showStreak = streakFields(
      rules,
      (changes) => this.#edit({ position: this.position.with(changes) }),
      signal,
    );
    byId("worth").textContent = "Set up a position";
    byId("worth").classList.remove("hot");
    byId("heading").classList.remove("long");
    document.body.dataset.screen = "setup";
    this.#listen(signal);
    this.#show();
  }

  get position() {
    return this.#drafts.current.position;
  }

  prompt() {
    const { position, doubtful, doubtfulSlots } = this.#drafts.current;
    if (position.fullLines().length > 0) return "A full line would have cleared. Empty one of its cells.";
    if (doubtful.length + doubtfulSlots.length > 0) return "Check what is marked “?”, then press Hint.";
    if (!position.tray.some(Boolean)) return "Paint the cells and tap each slot, or give a screenshot.";
    return position.dead ? "None of these pieces fits." : "Press Hint when it matches your game.";
  }

  /** @param {Move} move */
  play(move) {
    const outcome = this.position.after(move);
    const tints = this.#drafts.current.tints.slice();
    const followed = this.#panel.stepFor(move);
    tintPlaced(tints, this.position.tray[move.slot], outcome);
    this.#drafts.add({ ...draftOf(outcome.position), tints });
    clearNotices();
    this.#show(followed);
    celebrate(this.#board, tints, outcome, false);
    this.#services.sound.move(outcome);
    announce(`${outcomeName(outcome)}.`);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    allowPainting(this.#board, {
      isFilled: (cell) => this.position.board[cell] === 1,
      paint: (cell, filled, sameStroke) => this.#paint(cell, filled, sameStroke),
      takeTap: (cell) => this.#tapMark(cell),
    });
    this.#tray.slots.forEach((button, slot) => {
      const pick = () => this.#pick(slot);
      button.ariaHasPopup = "dialog";
      button.addEventListener("click", pick, { signal });
      onKeys({ [slot + 1]: pick }, signal);
    });
    const blank = draftOf(new Position(this.#listing.rules));
    onClick("wipe", () => this.#drafts.holds(blank.position) || this.#edit(blank), signal);
    const undo = () => this.#undo();
    onClick("undo", undo, signal);
    onKeys({ u: undo, "ctrl+z": undo }, signal);
    onPicture((file) => this.#read(file), signal);
    signal.addEventListener("abort", () => (this.#picture = null));
    const share = async () => {
      const link = linkTo({ listing: this.#listing, position: this.position });
      const told = await copyLink(link);
      notify(told, { brief: !told.includes(link) });
    };
    onClick("share", share, signal);
  }

  /**
   * @param {number} cell
   * @param {boolean} filled
   * @param {boolean} sameStroke
   */
  #paint(cell, filled, sameStroke) {
    const { position, tints, doubtful } = this.#drafts.current;
    const changes = {
      position: position.with({ board: position.board.slice().fill(Number(filled), cell, cell + 1) }),
      tints: tints.slice().fill(0, cell, cell + 1),
      doubtful: doubtful.filter((other) => other !== cell),
    };
    this.#edit(changes, sameStroke);
    announce(filled ? "Filled." : "Empty.");
  }

  /**
   * A tap on the hint's dot, or on a number of its plan, makes that move.
   * @param {number} cell
   */
  #tapMark(cell) {
    const step = this.#panel.marks.find((mark) => this.#board.cellOf(mark.place) === cell)?.step;
    if (!step) return false;
    ignoreSecondTap();
    if (this.position.isLegal(step)) this.play(step);
    else shake(this.#tray.slots[step.slot]);
    return true;
  }

  /** @param {number} slot */
  async #pick(slot) {
    const piece = await pickPiece(this.position, slot);
    if (piece === undefined) return;
    const { position, doubtfulSlots } = this.#drafts.current;
    this.#edit({
      position: position.with({ tray: position.tray.map((held, other) => (other === slot ? piece : held)) }),
      doubtfulSlots: doubtfulSlots.filter((other) => other !== slot),
    });
  }

  /** @param {File} file */
  async #read(file) {
    this.#picture = file;
    closeDialogs();
    clearNotices();
    notify(READING);
    try {
      const { listing, draft } = await readPicture(file, [this.#listing, ...this.#services.catalog]);
      if (this.#picture !== file) return;
      // A screenshot does not show the streak.
      const { board, tray } = draft.position;
      if (listing === this.#listing) this.#edit({ ...draft, position: this.position.with({ board, tray }) });
      else this.#services.setUp(listing, { ...draft, from: this.#listing });
      announce(`The screenshot is read, for ${listing.rules.title}. ${byId("reason").textContent}`);
    } catch (error) {
      if (this.#picture !== file) return;
      withdraw(READING);
      notify(sentence(causeOf(error)));
    }
  }

  #undo() {
    const undone = this.#drafts.undo();
    if (!undone) return;
    announce("Undone.");
    if (undone.from) return this.#services.setUp(undone.from);
    clearNotices();
    this.#show();
  }

  /**
   * @param {Partial<Draft>} changes
   * @param {boolean} [sameStep]
   */
  #edit(changes, sameStep) {
    this.#drafts.add({ ...this.#drafts.current, from: undefined, ...changes }, sameStep);
    clearNotices();
    this.#show();
  }

  /** @param {Move} [followed] the step of the hint's plan that has just been played */
  #show(followed) {
    const { position, tints, doubtful, doubtfulSlots } = this.#drafts.current;
    this.#board.show(position, tints, doubtful);
    this.#tray.show(position, doubtfulSlots);
    this.#showStreak(position);
    byId("undo").ariaDisabled = String(!this.#drafts.canUndo);
    this.#panel.reset(followed);
    showLink({ listing: this.#listing, position });
  }
}
