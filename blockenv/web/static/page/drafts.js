import { Position } from "../engine/position.js";
import { linkTo, readLink } from "./links.js";
import { tintPlaced } from "./tints.js";

/**
 * @import { Move, Rules } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 * @import { Screenshot } from "./pictures.js"
 *
 * @typedef {object} Draft what Set up shows
 * @property {Position} position
 * @property {Uint8Array} tints
 * @property {number[]} doubtful the cells that a screenshot left unsure
 * @property {number[]} doubtfulSlots
 * @property {Screenshot} [screenshot] the picture that it was read from
 * @property {{ streak: number, grace: number }} [streakAtMost] while the streak is unknown, the most that it can be.
 *   The position has the least
 * @property {string} [note] what the player should know about how the picture was read
 * @property {Listing} [from] the game that Undo returns to, if this draft switched games
 */

/** Follows the link that the tab remembers. */
const STREAK_UNKNOWN = "&streak_unknown";

/**
 * Return a draft of a position, with grey blocks and no doubts.
 * @param {Position} position
 * @returns {Draft}
 */
export function draftOf(position) {
  return { position, tints: new Uint8Array(position.board.length), doubtful: [], doubtfulSlots: [] };
}

/**
 * Return the `streakAtMost` of a position that came with no streak, or undefined if the rules have none.
 * @param {Rules} rules
 */
export function anyStreak({ highestStreak: streak, highestGrace: grace }) {
  return streak > 1 ? { streak, grace } : undefined;
}

/**
 * Return the draft after a move. An unknown streak stays unknown until the moves would have ended any streak.
 * @param {Draft} draft
 * @param {Move} move
 * @returns {Draft}
 */
export function draftAfter({ position, tints, streakAtMost }, move) {
  const outcome = position.after(move);
  const next = { ...draftOf(outcome.position), tints: tints.slice() };
  tintPlaced(next.tints, position.tray[move.slot], outcome);
  const { streak, grace } = position.with(streakAtMost ?? {}).after(move).position;
  return { ...next, streakAtMost: streak === next.position.streak ? undefined : { streak, grace } };
}

/** @param {Position} position */
export function isBlank({ board, tray, preview }) {
  return !board.includes(1) && !tray.some(Boolean) && preview.length === 0;
}

/** One game's position in Set up, with its history for Undo and Redo. The position outlasts a reload of the tab. */
export class Drafts {
  /** @type {Draft[]} */
  #drafts;
  /** @type {Draft[]} */
  #undone = [];
  #listing;
  #key;

  /** @param {Listing} listing */
  constructor(listing) {
    this.#listing = listing;
    this.#key = `blockenv:setup:${listing.id}:${listing.fingerprint}`;
    this.#drafts = [this.#recall() ?? draftOf(new Position(listing.rules))];
  }

  get current() {
    return this.#drafts[this.#drafts.length - 1];
  }

  get canUndo() {
    return this.#drafts.length > 1;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /**
   * Whether this position is the current one.
   * @param {Position} position
   */
  holds(position) {
    return JSON.stringify(position) === JSON.stringify(this.current.position);
  }

  /**
   * Show a link's position. Undo brings back one that it replaces.
   * @param {Position} position
   */
  open(position) {
    if (this.holds(position)) return;
    if (!this.canUndo && isBlank(this.current.position)) this.#drafts = [];
    this.add(draftOf(position));
  }

  /**
   * @param {Draft} draft
   * @param {boolean} sameStep whether one Undo takes back both this change and the one before
   */
  add(draft, sameStep = false) {
    if (sameStep && this.canUndo) this.#drafts.pop();
    // A preview's first piece would have refilled an empty slot, so a position cannot have both.
    const { position } = draft;
    this.#drafts.push(
      position.tray.every(Boolean) ? draft : { ...draft, position: position.with({ preview: [] }) },
    );
    this.#undone = [];
    this.#remember();
  }

  /** @returns the draft that is taken back, if any */
  undo() {
    const undone = this.canUndo ? this.#drafts.pop() : undefined;
    if (undone) this.#undone.push(undone);
    this.#remember();
    return undone;
  }

  redo() {
    this.#drafts.push(...this.#undone.splice(-1));
    this.#remember();
  }

  #remember() {
    try {
      const { position, streakAtMost } = this.current;
      const { search } = new URL(linkTo({ listing: this.#listing, position }));
      sessionStorage.setItem(this.#key, streakAtMost ? search + STREAK_UNKNOWN : search);
    } catch {
      // Storage is full or blocked. The address still holds the position.
    }
  }

  #recall() {
    try {
      const search = sessionStorage.getItem(this.#key) ?? "";
      const { position } = readLink(search, [this.#listing], this.#listing);
      const streakAtMost = search.endsWith(STREAK_UNKNOWN) ? anyStreak(this.#listing.rules) : undefined;
      return position && { ...draftOf(position), streakAtMost };
    } catch {
      return undefined;
    }
  }
}
