import { PlayedGame, sameMoves } from "./played-game.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 * @import { Save } from "./played-game.js"
 * @import { Store } from "./store.js"
 * @typedef {{ time: number, over: boolean, save: Save }} PastGame `time` is in milliseconds since 1970
 */

const MOST_FINISHED = 20;
/** An unfinished game is kept until this many later ones are at least as long. */
const MOST_LONGER = 10;

/**
 * The player's own game under one set of rules, saved after every change, with its best score and past games.
 *
 * Tabs share one save. A tab calls `catchUp` before it changes anything, so it never writes over
 * moves that it has not seen.
 */
export class Match {
  /** @type {string | null} the save as this tab last read or wrote it */
  #seen = null;
  /** @type {number[]} the actions that Redo would play, the next one last */
  #undone = [];
  #store;
  #gameKey;
  #bestKey;

  /**
   * Continue the saved game if there is one.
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

  /** Whether storage holds every change so far. */
  get saved() {
    return this.#store.saved;
  }

  /** The move that Redo would play, or null. */
  get nextRedo() {
    const action = this.#undone.at(-1);
    return action === undefined ? null : this.listing.rules.moveOf(action);
  }

  /** The best score. It is stored apart from the game, so a damaged game leaves it alone. */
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
    this.played = played;
    this.#undone = [];
    played.bestBefore = this.best;
    this.#save();
    this.past.remove(played);
  }

  /**
   * @param {Move} move
   * @param {boolean} byAuto
   */
  play(move, byAuto) {
    if (byAuto) this.#giveUpBest();
    this.played.usedAuto ||= byAuto;
    const outcome = this.played.play(move);
    if (this.#undone.pop() !== this.game.actions.at(-1)) this.#undone = [];
    this.#save();
    this.#store.persist();
    return outcome;
  }

  undo() {
    this.#giveUpBest();
    this.#undone.push(...this.game.actions.slice(-1));
    this.played = this.played.rewound(this.game.actions.length - 1);
    this.#save();
  }

  /** Count a hint, once for each position. */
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
    // If only the counts differ, keep this tab's Game, whose position the screen is using.
    if (moved) this.#undone = [];
    else saved.game = before.game;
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

  /** Update the best score, and list the game if it is over. */
  #keepResult() {
    const { played, game } = this;
    if (played.aids.length === 0 && game.score > this.best) this.best = game.score;
    if (game.over) this.past.keep(played);
  }

  /** Restore the best score from before this game, which is about to use Undo or Auto. */
  #giveUpBest() {
    if (this.bestAtStake) this.best = this.played.bestBefore ?? 0;
  }
}

/** The list of finished games, and of games that were left for another, under one set of rules. */
class PastGames {
  #store;
  #key;

  /**
   * @param {Store} store
   * @param {string} key
   */
  constructor(store, key) {
    this.#store = store;
    this.#key = key;
  }

  /** @returns {PastGame[]} the latest first */
  get list() {
    return this.#store.load(this.#key, "list of past games", checkPastGames) ?? [];
  }

  /**
   * Return the save of the latest unfinished game on this board, if there is one.
   * @param {number} boardNumber
   */
  unfinished(boardNumber) {
    return this.list.find(({ over, save }) => !over && save.board_number === boardNumber)?.save;
  }

  /**
   * Add a game, unless it has no moves or is listed already.
   * @param {PlayedGame} played
   */
  keep(played) {
    const [{ list }, save] = [this, played.toSave()];
    if (save.actions.length === 0 || list.some((past) => sameMoves(past.save, save))) return;
    this.#write([{ time: Date.now(), over: played.game.over, save }, ...list].filter(isWithinLimits));
  }

  /**
   * Take an unfinished game off the list, because it is in play again.
   * @param {PlayedGame} played
   */
  remove(played) {
    const [{ list }, save] = [this, played.toSave()];
    const others = list.filter((past) => past.over || !sameMoves(past.save, save));
    if (others.length < list.length) this.#write(others);
  }

  /** @param {PastGame[]} games */
  #write(games) {
    this.#store.write(this.#key, { version: 1, games });
  }
}

/** @type {(game: PastGame, index: number, latestFirst: PastGame[]) => boolean} */
function isWithinLimits({ over, save }, index, latestFirst) {
  const later = latestFirst.slice(0, index).filter((other) => other.over === over);
  if (over) return later.length < MOST_FINISHED;
  return later.filter((other) => other.save.actions.length >= save.actions.length).length < MOST_LONGER;
}

/**
 * Return the games, or throw if they cannot be listed. A game's moves are checked when it is opened.
 * @param {{ version: number, games: PastGame[] }} data
 */
function checkPastGames({ version, games }) {
  const isListable = (/** @type {PastGame} */ { time, save }) =>
    [time, save.board_number, save.score, save.actions.length].every(Number.isSafeInteger) &&
    save.board.every((row) => typeof row === "string");
  if (version !== 1 || !games.every(isListable)) throw new RangeError("not a list of games");
  return games;
}

/** @param {{ version: number, best: number }} data */
function checkBest({ version, best }) {
  if (version !== 1 || !Number.isSafeInteger(best) || best < 0) throw new RangeError("not a score");
  return best;
}
