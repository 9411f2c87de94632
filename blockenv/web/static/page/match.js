import { PastGames } from "./past-games.js";
import { PlayedGame, sameMoves } from "./played-game.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 * @import { Store } from "./store.js"
 */

/**
 * The player's own game under one set of rules, saved after every change, with its best score and past games.
 *
 * Tabs share one save. A tab calls `catchUp` before it changes anything, so it never writes over
 * moves that it has not seen.
 */
export class Match {
  /** @type {string | null} the save as this tab last read or wrote it */
  #seen = null;
  #store;
  #gameKey;
  #bestKey;

  /**
   * Goes on with the saved game if there is one.
   * @param {Listing} listing
   * @param {number} boardNumber the board to start if there is none
   * @param {Store} store
   */
  constructor(listing, boardNumber, store) {
    const rules = `${listing.id}:${listing.fingerprint}`;
    this.listing = listing;
    this.played = new PlayedGame(listing, boardNumber);
    this.past = new PastGames(store, `past:${rules}`);
    this.#store = store;
    this.#gameKey = `game:${rules}`;
    this.#bestKey = `best:${rules}`;
    this.catchUp();
    if (this.#seen === null) this.#save();
  }

  get game() {
    return this.played.game;
  }

  /** It has a key of its own, so a damaged game leaves it alone. */
  get best() {
    return this.#store.load(this.#bestKey, "saved best score", checkBest) ?? 0;
  }

  set best(best) {
    this.#store.write(this.#bestKey, { version: 1, best });
  }

  /** Whether Undo or Auto would now cost the best score. A finished game keeps what it has set. */
  get bestAtStake() {
    const { inProgress, aids, bestBefore, game } = this.played;
    return inProgress && aids.length === 0 && this.best === game.score && game.score > (bestBefore ?? 0);
  }

  /**
   * Play another game. This one joins the past games.
   * @param {PlayedGame} played
   */
  open(played) {
    this.past.keep(this.played);
    this.past.resume(played);
    this.played = played;
    played.bestBefore = this.best;
    this.#save();
  }

  /**
   * @param {Move} move
   * @param {boolean} byAuto
   */
  play(move, byAuto) {
    if (byAuto) this.#giveUpBest();
    this.played.usedAuto ||= byAuto;
    const outcome = this.played.play(move);
    this.#save();
    return outcome;
  }

  undo() {
    this.#giveUpBest();
    this.played = this.played.rewound(this.game.actions.length - 1);
    this.#save();
  }

  /** Asking twice in one position counts once. */
  countHint() {
    const { played, game } = this;
    if (played.hintedAt === game.actions.length) return;
    played.hintedAt = game.actions.length;
    played.hints++;
    this.#save();
  }

  /**
   * Take over what another tab has saved.
   * @returns {boolean} whether that changed the board number or the moves
   */
  catchUp() {
    if (this.#store.read(this.#gameKey) === this.#seen) return false;
    const before = this.played;
    const saved = this.#store.load(this.#gameKey, "saved game", (data) =>
      PlayedGame.fromSave(this.listing, data),
    );
    this.#seen = this.#store.read(this.#gameKey);
    if (!saved) return false;
    const moved = !sameMoves(saved.toSave(), before.toSave());
    // A hint on its way is for the position that this tab holds, so that one stays.
    if (!moved) saved.game = before.game;
    saved.bestBefore ??= this.best;
    this.played = saved;
    this.#keepResult();
    return moved;
  }

  #save() {
    this.played.bestBefore ??= this.best;
    this.#store.write(this.#gameKey, this.played.toSave());
    this.#seen = this.#store.read(this.#gameKey);
    this.#keepResult();
  }

  #keepResult() {
    const { played, game } = this;
    if (played.aids.length === 0 && game.score > this.best) this.best = game.score;
    if (game.over) this.past.keep(played);
  }

  /** The best score rises as a game goes, so a game that takes help hands it back. */
  #giveUpBest() {
    if (this.bestAtStake) this.best = this.played.bestBefore ?? 0;
  }
}

/** @param {{ version: number, best: number }} data */
function checkBest({ version, best }) {
  if (version !== 1 || !Number.isSafeInteger(best) || best < 0) throw new RangeError("not a score");
  return best;
}
