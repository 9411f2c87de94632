import { Position } from "../engine/position.js";
import { tapForCorner } from "./aim.js";
import { BoardView } from "./board-view.js";
import { allowPainting } from "./brush.js";
import { lookalikeOf } from "./catalog.js";
import { closeDialogs } from "./dialogs.js";
import { ignoreSecondTap } from "./double-taps.js";
import { anyStreak, draftAfter, draftOf, isBlank } from "./drafts.js";
import { celebrate, shake } from "./effects.js";
import { byId, onClick, onKeys, onUndoAndRedo } from "./elements.js";
import { HintPanel } from "./hint-panel.js";
import { copyLink, linkTo, showLink } from "./links.js";
import { announce, clearNotices, notify, withdraw } from "./notices.js";
import { comparePicture, readPicture, showPicture } from "./pictures.js";
import { askForGame, connectStreakFields, pickPiece } from "./setup-controls.js";
import { TrayView } from "./tray-view.js";
import { causeOf, count, outcomeName, paragraph, sentence } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Reading } from "../screenshot/api.d.ts"
 * @import { Listing } from "./catalog.js"
 * @import { Draft } from "./drafts.js"
 * @import { Services } from "./main.js"
 */

const READING = "Reading the screenshot…";

/** Set up: a position from a game elsewhere. It listens until `signal` aborts, and leaves the saved game alone. */
export class SetupScreen {
  /** @type {File | null} the screenshot that is being read */
  #reading = null;
  #listing;
  #drafts;
  #services;
  #board;
  #tray;
  #panel;
  #showStreak;

  /**
   * @param {Listing} listing
   * @param {Services} services
   * @param {AbortSignal} signal
   */
  constructor(listing, services, signal) {
    const { rules } = listing;
    this.#listing = listing;
    this.#drafts = services.draftsOf(listing);
    this.#services = services;
    this.#board = new BoardView(rules, signal);
    this.#tray = new TrayView(this.position, true);
    this.#panel = new HintPanel(this, services, listing.weights, signal);
    this.#showStreak = connectStreakFields(rules, (changes) => this.#setStreak(changes), signal);
    const app = lookalikeOf(listing)?.app;
    byId("worth").textContent = app ? `Rules like ${app}` : "Set up a position";
    byId("worth").classList.remove("hot");
    byId("heading").classList.remove("long");
    document.body.dataset.screen = "setup";
    this.#listen(signal);
    this.#show();
  }

  get position() {
    return this.#drafts.current.position;
  }

  get #hasDoubts() {
    const { doubtful, doubtfulSlots } = this.#drafts.current;
    return doubtful.length + doubtfulSlots.length > 0;
  }

  /** The indexes of the empty slots, followed by those of the preview's empty places. */
  get #blanks() {
    const { tray, preview, rules } = this.position;
    const pieces = [...tray, ...preview];
    return [...Array(tray.length + rules.preview).keys()].filter((index) => !pieces[index]);
  }

  prompt() {
    const { position } = this;
    if (position.fullLines().length > 0) return "A full line would have cleared. Empty one of its cells.";
    if (this.#hasDoubts) return "Check what is marked “?”.";
    if (isBlank(position)) return "Give a screenshot, or paint the cells and tap a slot.";
    if (!position.tray.some(Boolean)) return "Tap a slot to enter your pieces, or give a screenshot.";
    if (position.rules.refills && this.#blanks.length > 0)
      return "Tap a + to enter the new piece, or give a screenshot.";
    return position.dead ? "None of these pieces fits." : "Press Plan when it matches your game.";
  }

  note() {
    const { note, streakAtMost } = this.#drafts.current;
    return paragraph(note, streakAtMost && !this.#hasDoubts && "What is your streak? Set it above.");
  }

  /** @param {Move} move */
  play(move) {
    const outcome = this.position.after(move);
    const draft = draftAfter(this.#drafts.current, move);
    const followed = this.#panel.stepFor(move);
    this.#drafts.add(draft);
    clearNotices();
    this.#show(followed);
    const known = draft.streakAtMost ? draft.position.with({ streak: 0 }) : draft.position;
    celebrate(this.#board, draft.tints, { ...outcome, position: known }, false);
    this.#services.sound.move(outcome);
    announce(`${outcomeName(outcome)}.`);
  }

  /**
   * Read a screenshot, and show its position and plan in the game that it most likely comes from.
   * @param {File} file
   */
  async read(file) {
    this.#reading = file;
    closeDialogs();
    clearNotices();
    notify(READING);
    try {
      const { catalog, preferences } = this.#services;
      const { listing, reading, ours } = await readPicture(file, catalog, preferences.current, this.#listing);
      if (this.#reading !== file) return;
      if (!ours) preferences.change({ setup_game: listing.id });
      this.#showReading(file, reading, listing);
    } catch (error) {
      if (this.#reading !== file) return;
      withdraw(READING);
      notify(sentence(causeOf(error)));
    }
  }

  /**
   * @param {File} file
   * @param {Reading} reading
   * @param {Listing} listing
   */
  #showReading(file, reading, listing) {
    const { rules } = listing;
    const read = Position.fromJSON(rules, { board: reading.board, tray: reading.tray });
    const expected = listing === this.#listing ? this.#expected(read.board) : undefined;
    const app = lookalikeOf(listing)?.app;
    const name = app ? `${rules.title}, like ${app}` : rules.title;
    this.#open(listing, {
      ...draftOf(expected?.position.with({ tray: read.tray }) ?? read),
      doubtful: reading.doubtful.map(([row, col]) => row * rules.size + col),
      doubtfulSlots: reading.doubtfulSlots,
      screenshot: { file, bounds: reading.bounds },
      streakAtMost: expected ? expected.streakAtMost : anyStreak(rules),
      note: paragraph(
        !expected && sentence(`Read as ${name}`),
        reading.trayCutOff && "The picture is cut off through the tray.",
        reading.extraPieces > 0 && `It shows more than ${count(rules.traySize, "piece")}.`,
      ),
    });
  }

  /**
   * Return the draft with this board that the hint's plan passes through, if any. It has what is known of the streak
   * and the preview, which are not read from a screenshot.
   * @param {Uint8Array} board
   */
  #expected(board) {
    if (isBlank(this.position)) return undefined;
    const latestFirst = [this.#drafts.current];
    for (const step of this.#panel.plan) {
      if (latestFirst[0].position.isLegal(step)) latestFirst.unshift(draftAfter(latestFirst[0], step));
    }
    return latestFirst.find(({ position }) => String(position.board) === String(board));
  }

  /**
   * Show a draft and its plan, in this game or another.
   * @param {Listing} listing
   * @param {Draft} draft
   */
  #open(listing, draft) {
    const { draftsOf, setUp } = this.#services;
    draftsOf(listing).add({ ...draft, from: listing === this.#listing ? undefined : this.#listing });
    const screen = setUp(listing);
    announce(paragraph(screen.note(), screen.prompt()));
    screen.#offerPlan();
  }

  /** Show the plan, or with a refill its first move, unless the position is in doubt or has no move. */
  #offerPlan() {
    const { position } = this;
    if (this.#hasDoubts || position.dead || position.fullLines().length > 0) return;
    this.#panel.open(!position.rules.refills);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    allowPainting(this.#board, {
      isFilled: (cell) => this.position.board[cell] === 1,
      paint: (cell, filled, sameStroke) => this.#paint(cell, filled, sameStroke),
      takeTap: (cell) => this.#tapHint(cell),
    });
    [...this.#tray.slots, ...this.#tray.coming].forEach((button, index) => {
      const pick = () => this.#pick(index);
      button.ariaHasPopup = "dialog";
      button.addEventListener("click", pick, { signal });
      onKeys({ [index + 1]: pick }, signal);
    });
    const blank = draftOf(new Position(this.#listing.rules));
    const wipe = () => {
      if (!this.#drafts.holds(blank.position)) this.#drafts.add(blank);
      clearNotices();
      this.#show();
    };
    const share = async () => {
      const link = linkTo(this.#destination);
      const told = await copyLink(link);
      notify(told, { brief: !told.includes(link) });
    };
    const compare = async () => (await comparePicture(this.#drafts.current)) && this.#confirm();
    onClick("wipe", wipe, signal);
    onClick("share", share, signal);
    onClick("compare", compare, signal);
    onClick("confirm", () => this.#confirm(), signal);
    onClick("change-game", () => this.#chooseGame(), signal);
    onUndoAndRedo(
      () => this.#undo(),
      () => this.#redo(),
      signal,
    );
    byId("goal").addEventListener("change", () => showLink(this.#destination), { signal });
    signal.addEventListener("abort", () => (this.#reading = null));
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
   * Handle a tap while a hint is on show, when no tap paints. On the next piece it plays that move, on a later one
   * it does nothing, and anywhere else it closes the hint.
   * @param {number} cell
   * @returns whether a hint was on show
   */
  #tapHint(cell) {
    const { marks } = this.#panel;
    if (marks.length === 0) return false;
    ignoreSecondTap();
    const [{ step: next, piece }] = marks;
    const covering = marks.find(({ step }) =>
      step.cells.some(([row, col]) => this.#board.cellOf({ row, col }) === cell),
    );
    // A screen reader is told the piece's middle, which may be a gap.
    const step = covering?.step ?? (this.#board.cellOf(tapForCorner(piece, next)) === cell ? next : null);
    if (step === next && this.position.isLegal(next)) this.play(next);
    else if (step) {
      shake(this.#tray.slots[next.slot]);
      notify("Play the step marked 1 first.", { brief: true });
    } else {
      this.#panel.reset();
      announce("The hint is closed. The board can be painted.");
    }
    return true;
  }

  /**
   * Ask for the piece in this place and in each empty one, and then show the plan. A preview is filled in order,
   * once the tray is full, and "No piece" ends it.
   * @param {number} tapped among the slots, followed by the preview's places
   */
  async #pick(tapped) {
    const slots = this.position.tray.length;
    const first = tapped < slots ? tapped : Math.min(tapped, ...this.#blanks);
    const rank = (/** @type {number} */ index) => (index < slots ? (index - first + slots) % slots : index);
    const others = this.#blanks.filter((index) => index !== first).sort((a, b) => rank(a) - rank(b));
    for (const index of [first, ...others]) {
      const { tray, preview } = this.position;
      if (index >= slots && this.#blanks[0] < index) break;
      const piece = await pickPiece(this.position, index);
      if (piece === undefined) return;
      ignoreSecondTap();
      const place = index - slots;
      const changes =
        place < 0
          ? { tray: tray.map((held, slot) => (slot === index ? piece : held)) }
          : { preview: [...preview.slice(0, place), ...(piece ? [piece, ...preview.slice(place + 1)] : [])] };
      const doubtfulSlots = this.#drafts.current.doubtfulSlots.filter((slot) => slot !== index);
      this.#edit({ position: this.position.with(changes), doubtfulSlots });
    }
    this.#offerPlan();
  }

  /** Accept everything that is marked "?" as it was read. */
  #confirm() {
    const focused = document.activeElement === byId("confirm");
    ignoreSecondTap();
    if (this.#hasDoubts) this.#edit({ doubtful: [], doubtfulSlots: [] });
    if (focused) byId("show-plan").focus();
    this.#offerPlan();
  }

  /** @param {{ streak?: number, grace?: number }} changes */
  #setStreak(changes) {
    const wasOpen = this.#panel.plan.length > 0 || this.#drafts.current.streakAtMost;
    this.#edit({ position: this.position.with(changes), streakAtMost: undefined });
    if (wasOpen) this.#offerPlan();
  }

  /** Ask which game this is. One of the same size takes over the position, unless it has a painted one of its own. */
  async #chooseGame() {
    const { catalog, preferences, draftsOf, setUp } = this.#services;
    const listing = await askForGame(catalog, this.#listing);
    if (!listing) return;
    const others = preferences.current.chosen_games.filter((id) => id !== listing.id);
    preferences.change({ setup_game: listing.id, chosen_games: [listing.id, ...others] });
    if (listing === this.#listing) return;
    const { rules } = listing;
    const here = this.#drafts.current;
    const { board, tray, preview } = here.position;
    const replaces = here.screenshot || isBlank(draftsOf(listing).current.position);
    if (!replaces || isBlank(here.position) || rules.size !== this.#listing.rules.size)
      return void setUp(listing);
    if (here.screenshot && rules.traySize !== tray.length) return this.read(here.screenshot.file);
    const position = new Position(rules).with({
      board,
      tray: Array.from({ length: rules.traySize }, (_, slot) => tray[slot] ?? null),
      preview: preview.slice(0, rules.preview),
    });
    this.#open(listing, { ...here, position, note: "", streakAtMost: anyStreak(rules) });
  }

  #undo() {
    const undone = this.#drafts.undo();
    if (!undone) return;
    announce("Undone.");
    if (undone.from) return this.#services.setUp(undone.from);
    clearNotices();
    this.#show();
  }

  #redo() {
    if (!this.#drafts.canRedo) return;
    this.#drafts.redo();
    announce("Redone.");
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

  get #destination() {
    return { listing: this.#listing, position: this.position, goal: this.#services.preferences.current.goal };
  }

  /** @param {Move} [followed] the step of the hint's plan that has just been played */
  #show(followed) {
    const { position, tints, doubtful, doubtfulSlots, screenshot, streakAtMost } = this.#drafts.current;
    this.#board.show(position, tints, doubtful);
    this.#tray.show(position, { doubtful: doubtfulSlots });
    this.#showStreak(position, streakAtMost !== undefined);
    showPicture(screenshot);
    byId("confirm").hidden = !this.#hasDoubts;
    byId("undo").ariaDisabled = String(!this.#drafts.canUndo);
    byId("redo").ariaDisabled = String(!this.#drafts.canRedo);
    this.#panel.reset(followed);
    showLink(this.#destination);
  }
}
