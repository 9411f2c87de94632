import { Game } from "../engine/game.js";
import { tintPlaced } from "./tints.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 * @typedef {ReturnType<PlayedGame["toSave"]>} Save
 */

/** Defaults for the fields that version 2 of a save added. */
const SINCE_VERSION_1 = { version: 2, hinted_at: -1, used_undo: false, used_auto: false, best_before: null };

/** A game as the page knows it: the moves, the colours of the blocks, and the help that the player had. */
export class PlayedGame {
  hints = 0;
  /** The number of moves played when a hint was last counted. */
  hintedAt = -1;
  usedUndo = false;
  usedAuto = false;
  /** @type {number | null} the best score without this game, if that is known */
  bestBefore = null;

  /**
   * @param {Listing} listing
   * @param {number} boardNumber
   * @param {number[]} actions
   */
  constructor(listing, boardNumber, actions = []) {
    this.listing = listing;
    /** @type {Game} */
    this.game = new Game(listing.rules, boardNumber);
    this.tints = new Uint8Array(listing.rules.size ** 2);
    for (const action of actions) this.play(listing.rules.moveOf(action));
  }

  /**
   * Replay a save's moves. Throws unless they lead to the position and score that it states.
   * @param {Listing} listing
   * @param {any} data
   */
  static fromSave(listing, data) {
    const save = data.version === 1 ? { ...data, ...SINCE_VERSION_1 } : data;
    const numbers = [...save.actions, save.hints, save.hinted_at, save.best_before ?? 0];
    if (!numbers.every(Number.isSafeInteger) || save.hints < 0) throw new RangeError("not a save");
    const played = new PlayedGame(listing, save.board_number, save.actions);
    played.hints = save.hints;
    played.hintedAt = save.hinted_at;
    played.usedUndo = save.used_undo === true;
    played.usedAuto = save.used_auto === true;
    played.bestBefore = save.best_before ?? null;
    for (const [key, value] of Object.entries(played.toSave())) {
      if (JSON.stringify(value) !== JSON.stringify(save[key])) throw new RangeError(`its ${key} is wrong`);
    }
    return played;
  }

  toSave() {
    const { boardNumber, score, actions, position } = this.game;
    const { board, tray, streak } = position.toJSON();
    return {
      version: 2,
      board_number: boardNumber,
      score,
      board,
      tray,
      streak,
      hints: this.hints,
      hinted_at: this.hintedAt,
      used_undo: this.usedUndo,
      used_auto: this.usedAuto,
      best_before: this.bestBefore,
      actions,
    };
  }

  /** The game as `blockenv review` and `blockenv replay` read it. */
  get record() {
    const { preset, rules } = this.listing;
    const { boardNumber, actions } = this.game;
    return { format: 1, game: preset ?? rules.data, board_number: boardNumber, actions };
  }

  get inProgress() {
    return this.game.actions.length > 0 && !this.game.over;
  }

  /** Which of Undo and Auto were used. Either bars the game from the best score. */
  get aids() {
    return [...(this.usedUndo ? ["Undo"] : []), ...(this.usedAuto ? ["Auto"] : [])];
  }

  /** @param {Move} move */
  play(move) {
    const piece = this.game.position.tray[move.slot];
    const outcome = this.game.play(move);
    tintPlaced(this.tints, piece, outcome);
    return outcome;
  }

  /**
   * Return this game as it stood after this many moves, marked as having used Undo.
   * @param {number} moves
   */
  rewound(moves) {
    const earlier = new PlayedGame(this.listing, this.game.boardNumber, this.game.actions.slice(0, moves));
    earlier.hints = this.hints;
    earlier.hintedAt = this.hintedAt <= moves ? this.hintedAt : -1;
    earlier.usedUndo = true;
    earlier.usedAuto = this.usedAuto;
    return earlier;
  }
}

/**
 * Whether two saves have the same board number and moves.
 * @param {Save} one
 * @param {Save} other
 */
export function sameMoves(one, other) {
  return one.board_number === other.board_number && String(one.actions) === String(other.actions);
}
