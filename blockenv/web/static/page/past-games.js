import { sameMoves } from "./played-game.js";

/**
 * @import { PlayedGame, Save } from "./played-game.js"
 * @import { Store } from "./store.js"
 * @typedef {{ time: number, over: boolean, save: Save }} PastGame `time` is in milliseconds since 1970
 */

const VERSION = 1;
const MOST_FINISHED = 20;

/** Under one set of rules: the last finished games, and the last game that was left for another. */
export class PastGames {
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
    return this.#store.load(this.#key, "list of past games", check) ?? [];
  }

  /** @param {PlayedGame} played */
  keep(played) {
    const [{ list }, { over }, save] = [this, played.game, played.toSave()];
    if (save.actions.length === 0 || list.some((past) => sameMoves(past.save, save))) return;
    // Trying an ending again and again leaves one entry, so it cannot push out every other game.
    const isRetried = (/** @type {Save} */ other) =>
      save.used_undo && other.used_undo && other.board_number === save.board_number;
    const others = list.filter((past) => (past.over ? !(over && isRetried(past.save)) : over));
    const games = [{ time: Date.now(), over, save }, ...others];
    const oldest = games.filter((past) => past.over).slice(MOST_FINISHED);
    this.#write(games.filter((past) => !oldest.includes(past)));
  }

  /**
   * Take an unfinished game off the list, because it goes on.
   * @param {PlayedGame} played
   */
  resume(played) {
    const { list } = this;
    const others = list.filter((past) => past.over || !sameMoves(past.save, played.toSave()));
    if (others.length < list.length) this.#write(others);
  }

  /** @param {PastGame[]} games */
  #write(games) {
    this.#store.write(this.#key, { version: VERSION, games });
  }
}

/**
 * Enough to list the games. A game's moves are checked when it is opened.
 * @param {{ version: number, games: PastGame[] }} data
 */
function check({ version, games }) {
  const isListable = (/** @type {PastGame} */ { time, save }) =>
    [time, save.board_number, save.score].every(Number.isSafeInteger) &&
    save.board.every((row) => typeof row === "string");
  if (version !== VERSION || !games.every(isListable)) throw new RangeError("not a list of games");
  return games;
}
