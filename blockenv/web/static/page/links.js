// A board:    ?game=fit&board=482137
// A position: ?game=fit&cells=00000000-…-11100111&tray=11-10_0_11111&streak=1, and &grace=2 where rules have one
// Links spell cells as 1 and 0, because chat programs cut a link at "#" and drop a final ".".

import { Position } from "../engine/position.js";
import { parseBoardNumber } from "./board-numbers.js";

/**
 * @import { Listing } from "./catalog.js"
 * @typedef {{ listing: Listing, boardNumber?: number, position?: Position }} Destination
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
export function linkTo({ listing, boardNumber, position }) {
  const query = new URLSearchParams({ game: listing.id });
  if (boardNumber) query.set("board", String(boardNumber));
  if (position) {
    const { board, tray, streak, grace } = position.toJSON();
    query.set("cells", toDigits(board.join("/")));
    query.set("tray", tray.map((picture) => toDigits(picture ?? ".")).join("_"));
    query.set("streak", String(streak));
    if (grace !== undefined) query.set("grace", String(grace));
  }
  return new URL(`?${query}`, location.href).href;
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
 * Where a link leads. Throws a RangeError that names what is wrong with it.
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
  const { game, board, cells, tray, streak, grace } = Object.fromEntries(fields);
  const listing = game === undefined ? usual : catalog.find(({ id }) => id === game.toLowerCase());
  if (!listing) throw new RangeError(`this site has no game called “${game.slice(0, 40)}”`);
  if (cells === undefined && tray === undefined) {
    return { listing, boardNumber: board === undefined ? undefined : parseBoardNumber(board) };
  }
  const position = Position.fromJSON(listing.rules, {
    board: toPicture(cells ?? "").split("/"),
    tray: (tray ?? "").split("_").map((digits) => (digits === "0" ? null : toPicture(digits))),
    streak: Number(streak ?? 0),
    grace: grace === undefined ? undefined : Number(grace),
  });
  return { listing, position };
}
