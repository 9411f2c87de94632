// Dealing never changes: people share board numbers and expect the same game years later.

/** @import { BagPiece, Rules } from "./rules.js" */

const GOLDEN = 0x9e3779b97f4a7c15n;

/** @param {bigint} value */
const wrap = (value) => BigInt.asUintN(64, value);

/**
 * SplitMix64's output function.
 * @param {bigint} seed
 */
function mix(seed) {
  let z = wrap(seed);
  z = wrap((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = wrap((z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return z ^ (z >> 31n);
}

/**
 * 32 random bits, decided by the four numbers alone.
 * @param {number} boardNumber
 * @param {number} tray
 * @param {number} attempt
 * @param {number} slot
 */
export function draw(boardNumber, tray, attempt, slot) {
  const counter = BigInt(128 * tray + 4 * attempt + slot + 1);
  return mix(mix(BigInt(boardNumber) + GOLDEN) + counter * GOLDEN) >> 32n;
}

/**
 * @param {BagPiece[]} pieces
 * @param {bigint} bits
 */
function pick(pieces, bits) {
  const total = pieces.reduce((sum, piece) => sum + piece.weight, 0);
  let ticket = Number((bits * BigInt(total)) >> 32n);
  let index = 0;
  while (ticket >= pieces[index].weight) ticket -= pieces[index++].weight;
  return pieces[index];
}

/**
 * Tray number `tray` of a game.
 * @param {Rules} rules
 * @param {number} boardNumber
 * @param {number} tray
 * @param {(piece: BagPiece) => boolean} hasRoom whether a piece has a legal move on the board
 * @param {(pieces: BagPiece[]) => boolean} allFit whether they can all be placed, in some order
 */
export function deal(rules, boardNumber, tray, hasRoom, allFit = () => true) {
  const { bag, redeals } = rules;
  const drawn = (/** @type {number} */ attempt) =>
    [0, 1, 2].map((slot) => pick(bag, draw(boardNumber, tray, attempt, slot)));
  for (let attempt = 0; rules.allFit && attempt <= redeals; attempt++) {
    if (allFit(drawn(attempt))) return drawn(attempt);
  }
  for (let attempt = 0; ; attempt++) {
    const pieces = drawn(attempt);
    if (redeals === 0 || pieces.some(hasRoom)) return pieces;
    if (attempt < redeals) continue;
    const fitting = bag.filter(hasRoom);
    const slot = Number((draw(boardNumber, tray, redeals + 1, 0) * 3n) >> 32n);
    if (fitting.length > 0) pieces[slot] = pick(fitting, draw(boardNumber, tray, redeals + 1, 1));
    return pieces;
  }
}
