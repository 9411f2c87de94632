import { Position } from "../engine/position.js";
import { linkTo, readLink } from "./links.js";

/**
 * @import { Listing } from "./catalog.js"
 * @import { Screenshot } from "./pictures.js"
 *
 * @typedef {object} Draft what Set up shows
 * @property {Position} position
 * @property {Uint8Array} tints
 * @property {number[]} doubtful the cells that a screenshot left unsure
 * @property {number[]} doubtfulSlots
 * @property {Screenshot} [screenshot] the picture that it was read from
 * @property {boolean} [streakUnknown] whether the player is being asked for the streak
 * @property {string} [note] what the player should know about how the picture was read
 * @property {Listing} [from] the game that Undo returns to, if this draft switched games
 */

/**
 * Return a draft of a position, with grey blocks and no doubts.
 * @param {Position} position
 * @returns {Draft}
 */
export function draftOf(position) {
  return { position, tints: new Uint8Array(position.board.length), doubtful: [], doubtfulSlots: [] };
}

/** @param {Position} position */
export function isBlank({ board, tray }) {
  return !board.includes(1) && !tray.some(Boolean);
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
    this.#drafts = [draftOf(this.#recall() ?? new Position(listing.rules))];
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
    this.#drafts.push(draft);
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
      const link = linkTo({ listing: this.#listing, position: this.current.position });
      sessionStorage.setItem(this.#key, new URL(link).search);
    } catch {
      // Storage is full or blocked. The address still holds the position.
    }
  }

  #recall() {
    try {
      return readLink(sessionStorage.getItem(this.#key) ?? "", [this.#listing], this.#listing).position;
    } catch {
      return undefined;
    }
  }
}
