// A board:    ?game=fit&board=482137
// A position: ?game=fit&cells=00000000-…-11100111&tray=11-10_0_11111&streak=1, and &grace=2 or &preview=11_1
// where the rules have one
// Either may add &goal=safe or &goal=points, for the hint.
// Links spell cells as 1 and 0, because chat programs cut a link at "#" and drop a final ".".

import { Position } from "../engine/position.js";
import { parseBoardNumber } from "./board-numbers.js";

/**
 * @import { Goal } from "../hint/api.d.ts"
 * @import { Listing } from "./catalog.js"
 * @typedef {{ listing: Listing, boardNumber?: number, position?: Position, goal?: Goal }} Destination
 */

const RETRY_MS = 500;
/** What a link picks up from the sentence that it ends. */
const PUNCTUATION = /[\s.,;:!?…。)\]"'”’»]{1,8}$/;

let retry = 0;

/** @param {string} picture */
const toDigits = (picture) => picture.replaceAll("#", "1").replaceAll(".", "0").replaceAll("/", "-");

/** @param {string} digits */
const toPicture = (digits) => digits.replaceAll("1", "#").replaceAll("0", ".").replaceAll("-", "/");

/** @param {Destination} destination */
export function linkTo({ listing, boardNumber, position, goal }) {
  const query = new URLSearchParams({ game: listing.id });
  if (boardNumber) query.set("board", String(boardNumber));
  if (position) {
    const { board, tray, preview, streak, grace } = position.toJSON();
    query.set("cells", toDigits(board.join("/")));
    query.set("tray", tray.map((picture) => toDigits(picture ?? ".")).join("_"));
    if (preview) query.set("preview", preview.map(toDigits).join("_"));
    query.set("streak", String(streak));
    if (grace !== undefined) query.set("grace", String(grace));
  }
  if (goal) query.set("goal", goal);
  return new URL(`?${query}`, location.href).href;
}

/**
 * Copy a link, and resolve to what to tell the player. A site on plain HTTP has no clipboard.
 * @param {string} link
 */
export async function copyLink(link) {
  try {
    await navigator.clipboard.writeText(link);
    return "Link copied.";
  } catch {
    return `Copy this link: ${link}`;
  }
}

/**
 * Put a destination in the address bar. Browsers refuse many changes in a row, so it tries until it is there.
 * @param {Destination} destination
 */
export function showLink(destination) {
  const link = linkTo(destination);
  clearTimeout(retry);
  try {
    if (link !== location.href) history.replaceState(history.state, "", link);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
  if (link !== location.href) retry = setTimeout(() => showLink(destination), RETRY_MS);
}

/**
 * Return where a link leads, or throw a RangeError that tells a player what is wrong with it.
 * @param {string} search the link's query
 * @param {Listing[]} catalog
 * @param {Listing} usual the game meant by a link that names none
 * @returns {Destination}
 */
export function readLink(search, catalog, usual) {
  const fields = [...new URLSearchParams(search)].map(([key, value]) => [
    key,
    value.replace(PUNCTUATION, ""),
  ]);
  /** @type {Record<string, string>} */
  const given = Object.fromEntries(fields);
  const { game, board, cells, tray } = given;
  const goal = /** @type {Goal[]} */ (["safe", "points"]).find((name) => name === given.goal);
  const listing = game === undefined ? usual : catalog.find(({ id }) => id === game.toLowerCase());
  if (!listing) throw new RangeError(`this site has no game called “${game.slice(0, 40)}”`);
  if (cells === undefined && tray === undefined) {
    return { listing, goal, boardNumber: board === undefined ? undefined : parseBoardNumber(board) };
  }
  return { listing, goal, position: readPosition(listing.rules, given) };
}

/**
 * Read a link's position one part at a time, so that the error can name the part that is wrong.
 * @param {Listing["rules"]} rules
 * @param {Record<string, string>} fields
 */
function readPosition(rules, { cells = "", tray = "", preview = "", streak = "0", grace }) {
  const data = new Position(rules).toJSON();
  /** @type {(part: object, fault: string) => Position} */
  const add = (part, fault) => {
    try {
      return Position.fromJSON(rules, Object.assign(data, part));
    } catch (cause) {
      throw new RangeError(fault, { cause });
    }
  };
  add({ board: toPicture(cells).split("/") }, `its board is not ${rules.size} rows of ${rules.size} cells`);
  const pieces = tray.split("_").map((digits) => (digits === "0" ? null : toPicture(digits)));
  const badPieces = "its pieces are cut off or mistyped";
  if (pieces.length !== data.tray.length || pieces.includes("")) throw new RangeError(badPieces);
  add({ tray: pieces }, badPieces);
  if (preview && rules.preview === 0) throw new RangeError(`${rules.title} has no preview`);
  if (preview) add({ preview: preview.split("_").map(toPicture) }, badPieces);
  const counts = { streak: Number(streak), grace: grace === undefined ? undefined : Number(grace) };
  return add(counts, "its streak is not one that this game can have");
}
