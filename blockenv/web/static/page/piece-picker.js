import { LARGEST_SIDE, pieceOf } from "../engine/piece.js";
import { CellGrid } from "./cell-grid.js";
import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { allowPainting } from "./painting.js";
import { drawPiece } from "./tray-view.js";
import { pieceName, placeName } from "./words.js";

/**
 * @import { Cell, Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 */

/**
 * Ask what a slot holds: a piece of the bag, a drawn one, or nothing.
 * @param {Position} position
 * @param {number} slot
 * @returns {Promise<Piece | null | undefined>} undefined if the dialog is dismissed
 */
export async function pickPiece({ rules, tray }, slot) {
  byId("picker-title").textContent = `Piece ${slot + 1}`;
  const buttons = rules.bag.map((piece) =>
    make("button", { value: `bag ${piece.id}`, "aria-label": pieceName(piece) }, drawPiece(piece)),
  );
  byId("bag").replaceChildren(...buttons);

  const open = new AbortController();
  const pad = new CellGrid(byId("pad"), LARGEST_SIDE, open.signal);
  const drawn = new Set(tray[slot]?.cells.map(([row, col]) => pad.cellOf({ row, col })));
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
