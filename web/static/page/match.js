import { Game } from "../engine/game.js";
import { tintPlaced } from "./tints.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 * @import { Store } from "./store.js"
 */

const VERSION = 1;

/**
 * The player's own game under one set of rules, saved after every change.
 *
 * Tabs share one save. A tab calls `catchUp` before it changes anything, so it never writes over
 * moves that it has not seen.
 */
export class Match {
  hints = 0;
  best = 0;
  /** The number of moves played when a hint was last counted. */
  #hintedAt = -1;
  /** @type {string | null} the save as this tab last read or wrote it */
  #seen = null;
  #store;
  #notify;
  #gameKey;
  #bestKey;

  /**
   * Goes on with the saved game if there is one.
   * @param {Listing} listing
   * @param {number} boardNumber the board to start if there is none
   * @param {Store} store
   * @param {(text: string) => void} notify
   */
  constructor(listing, boardNumber, store, notify) {
    this.listing = listing;
    this.game = new Game(listing.rules, boardNumber);
    this.tints = new Uint8Array(listing.rules.size ** 2);
    this.#store = store;
    this.#notify = notify;
    this.#gameKey = `game:${listing.id}:${listing.fingerprint}`;
    this.#bestKey = `best:${listing.id}:${listing.fingerprint}`;
    this.catchUp();
    if (this.#seen === null) this.#save();
  }

  get inProgress() {
    return this.game.actions.length > 0 && !this.game.over;
  }

  /** The game as `blockenv review` and `blockenv replay` read it. */
  get record() {
    const { preset, rules } = this.listing;
    const { boardNumber, actions } = this.game;
    return { format: 1, game: preset ?? rules.data, board_number: boardNumber, actions };
  }

  /** @param {number} boardNumber */
  start(boardNumber) {
    this.game = new Game(this.listing.rules, boardNumber);
    this.hints = 0;
    this.#hintedAt = -1;
    this.#save();
  }

  /** @param {Move} move */
  play(move) {
    const outcome = playTinted(this.game, this.tints, move);
    this.#save();
    return outcome;
  }

  /** Asking twice in one position counts once. */
  countHint() {
    if (this.#hintedAt === this.game.actions.length) return;
    this.#hintedAt = this.game.actions.length;
    this.hints++;
    this.#save();
  }

  /**
   * Take over what another tab has saved.
   * @returns {boolean} whether that changed the board number or the moves
   */
  catchUp() {
    const before = this.game;
    const text = this.#store.read(this.#gameKey);
    if (text !== null && text !== this.#seen) {
      try {
        this.#restore(text);
      } catch {
        this.#store.setAside(this.#gameKey);
        this.#notify("The saved game is damaged or from a newer release. It has been set aside.");
      }
      this.#seen = this.#store.read(this.#gameKey);
    }
    this.#keepBest();
    return this.game !== before;
  }

  /**
   * Replay a save's moves, and check that they lead to the position and score that it states.
   * @param {string} text
   */
  #restore(text) {
    const { version, board_number, actions, hints, score, board, tray, streak } = JSON.parse(text);
    if (version !== VERSION || !actions.every(Number.isInteger) || !Number.isInteger(hints) || hints < 0) {
      throw new RangeError("not a save");
    }
    const { rules } = this.listing;
    const game = new Game(rules, board_number);
    const tints = new Uint8Array(rules.size ** 2);
    for (const action of actions) playTinted(game, tints, rules.moveOf(action));
    if (
      JSON.stringify(stateOf(game)) !== JSON.stringify({ board_number, score, board, tray, streak, actions })
    ) {
      throw new RangeError("the moves do not lead to the saved position");
    }
    this.hints = hints;
    if (JSON.stringify(stateOf(game)) === JSON.stringify(stateOf(this.game))) return;
    this.game = game;
    this.tints = tints;
    this.#hintedAt = -1;
  }

  #save() {
    const text = JSON.stringify({ version: VERSION, hints: this.hints, ...stateOf(this.game) });
    if (this.#store.write(this.#gameKey, text)) this.#seen = text;
    this.#keepBest();
  }

  /** The best score has a key of its own, so a damaged game leaves it alone. It only ever rises. */
  #keepBest() {
    const stored = this.#storedBest();
    this.best = Math.max(this.best, stored, this.game.score);
    if (this.best > stored)
      this.#store.write(this.#bestKey, JSON.stringify({ version: VERSION, best: this.best }));
  }

  #storedBest() {
    const text = this.#store.read(this.#bestKey);
    if (text === null) return 0;
    try {
      const { version, best } = JSON.parse(text);
      if (version === VERSION && Number.isSafeInteger(best) && best >= 0) return best;
    } catch {
      // Set aside below, like any other entry that is not a score.
    }
    this.#store.setAside(this.#bestKey);
    this.#notify("The saved best score is damaged or from a newer release. It has been set aside.");
    return 0;
  }
}

/** @param {Game} game */
function stateOf(game) {
  const { board, tray, streak } = game.position.toJSON();
  return { board_number: game.boardNumber, score: game.score, board, tray, streak, actions: game.actions };
}

/**
 * @param {Game} game
 * @param {Uint8Array} tints
 * @param {Move} move
 */
function playTinted(game, tints, move) {
  const piece = game.position.tray[move.slot];
  const outcome = game.play(move);
  tintPlaced(tints, piece, outcome);
  return outcome;
}
