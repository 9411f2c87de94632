// The controls of Set up that need more than a button: the piece picker, the list of games and the streak.

import { LARGEST_SIDE, pieceOf } from "../engine/piece.js";
import { allowPainting } from "./brush.js";
import { lookalikeOf } from "./catalog.js";
import { CellGrid } from "./cell-grid.js";
import { drawPiece, drawTray } from "./diagrams.js";
import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { pieceName, placeName } from "./words.js";

/**
 * @import { Cell, Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Rules } from "../engine/rules.js"
 * @import { Listing } from "./catalog.js"
 */

/** A streak that can be longer than this is typed, not chosen from a list. */
const LONGEST_LIST = 100;

/**
 * Ask what a slot or a place in the preview holds: a piece of the bag, a drawn one, or nothing.
 * @param {Position} position
 * @param {number} index among the slots, followed by the preview's places
 * @returns {Promise<Piece | null | undefined>} undefined if the dialog is dismissed
 */
export async function pickPiece(position, index) {
  const { rules, tray, preview } = position;
  const title =
    index < tray.length
      ? `Piece ${index + 1} of ${tray.length}`
      : `Next ${index - tray.length + 1} of ${rules.preview}`;
  byId("picker-title").replaceChildren(title, drawTray(position));
  const buttons = rules.bag.map((piece) =>
    make("button", { value: `bag ${piece.id}`, "aria-label": pieceName(piece) }, drawPiece(piece)),
  );
  byId("bag").replaceChildren(...buttons);

  const open = new AbortController();
  const pad = new CellGrid(byId("pad"), LARGEST_SIDE, open.signal);
  const drawn = new Set([...tray, ...preview][index]?.cells.map(([row, col]) => pad.cellOf({ row, col })));
  /** @type {(cell: number, filled: boolean) => void} */
  const paint = (cell, filled) => {
    if (filled) drawn.add(cell);
    else drawn.delete(cell);
    pad.cells[cell].classList.toggle("filled", filled);
    pad.cells[cell].ariaLabel = `${filled ? "Filled" : "Empty"}, ${placeName(pad.placeOf(cell))}`;
    byId("use-drawing").toggleAttribute("disabled", drawn.size === 0);
  };
  pad.cells.forEach((_, cell) => paint(cell, drawn.has(cell)));
  allowPainting(pad, { isFilled: (cell) => drawn.has(cell), paint });

  const [choice, id] = ((await ask("picker-dialog")) ?? "").split(" ");
  open.abort();
  if (choice === "bag") return rules.bag[Number(id)];
  if (choice !== "drawing") return choice === "none" ? null : undefined;
  const places = [...drawn].sort((a, b) => a - b).map((cell) => pad.placeOf(cell));
  return pieceOf(places.map(({ row, col }) => /** @type {Cell} */ ([row, col])));
}

/**
 * List the games, those like other apps first, and return the one that the player picks, if any.
 * @param {Listing[]} catalog
 * @param {Listing} current
 */
export async function askForGame(catalog, current) {
  const games = [...catalog.filter(lookalikeOf), ...catalog.filter((game) => !lookalikeOf(game))];
  const rows = games.map((game) => {
    const [{ title, size }, like] = [game.rules, lookalikeOf(game)];
    const name = make("b", {}, like ? `Like ${like.app}` : title);
    const details = make(
      "small",
      {},
      like ? `${title}, ${size}×${size}. ${like.signs}` : `${size}×${size}. This site’s own game.`,
    );
    const attributes = { value: game.id, "aria-current": String(game === current) };
    return make("button", attributes, make("span", {}, name, " ", details));
  });
  byId("game-list").replaceChildren(...rows);
  byId("unaffiliated").hidden = !games.some(lookalikeOf);
  const choice = await ask("game-dialog");
  return games.find(({ id }) => id === choice);
}

/**
 * Connect the controls for the streak and its grace.
 * @param {Rules} rules
 * @param {(changes: { streak?: number, grace?: number }) => void} change
 * @param {AbortSignal} signal
 * @returns a function that shows a position's values in them, or "?" for an unknown streak
 */
export function connectStreakFields({ highestStreak, highestGrace }, change, signal) {
  const [list, grace] = ["streak", "grace"].map((id) => /** @type {HTMLSelectElement} */ (byId(id)));
  const typed = /** @type {HTMLInputElement} */ (byId("long-streak"));
  const long = highestStreak > LONGEST_LIST;
  list.replaceChildren(
    ...options(long ? 0 : highestStreak),
    make("option", { hidden: "", disabled: "" }, "?"),
  );
  grace.replaceChildren(...options(highestGrace));
  typed.max = String(highestStreak);
  byId("streak-field").hidden = long || highestStreak <= 1;
  byId("long-streak-field").hidden = !long;
  byId("grace-field").hidden = highestGrace === 0;

  const allowed = () => Math.max(0, Math.min(Math.floor(typed.valueAsNumber) || 0, highestStreak));
  typed.addEventListener("change", () => change({ streak: allowed() }), { signal });
  list.addEventListener("change", () => change({ streak: list.selectedIndex }), { signal });
  grace.addEventListener("change", () => change({ grace: grace.selectedIndex }), { signal });
  return (/** @type {Position} */ position, unknown = false) => {
    list.value = unknown ? "?" : String(position.streak);
    typed.value = unknown ? "" : String(position.streak);
    byId("tools").classList.toggle("asking", unknown);
    grace.selectedIndex = position.grace;
    grace.disabled = position.streak === 0;
  };
}

/** @param {number} highest */
function options(highest) {
  return Array.from({ length: highest + 1 }, (_, number) => new Option(String(number)));
}
