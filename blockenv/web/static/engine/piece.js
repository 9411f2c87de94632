/**
 * @typedef {[row: number, col: number]} Cell
 * @typedef {{ picture: string, height: number, width: number, cells: Cell[] }} Piece
 */

/** A piece's bounding box is at most this many cells on a side. */
export const LARGEST_SIDE = 5;

/** What may stand for an empty cell and for a filled one. */
export const [EMPTY, FILLED] = [new Set([".", 0, false]), new Set(["#", 1, true])];

/**
 * A matrix as a picture, with `?` for what is no cell. Anything else is left as it is.
 * @param {unknown} given
 */
export function pictureOf(given) {
  if (!Array.isArray(given) || !given.every(Array.isArray)) return given;
  const markOf = (/** @type {any} */ cell) => (FILLED.has(cell) ? "#" : EMPTY.has(cell) ? "." : "?");
  return given.map((row) => Array.from(row, markOf).join("")).join("/");
}

/**
 * The piece that a picture such as `##/#.`, or a matrix of 0 and 1, shows. Empty rows and columns around it are dropped.
 * @param {unknown} given
 * @returns {Piece}
 */
export function parsePiece(given) {
  const picture = pictureOf(given);
  const rows = typeof picture === "string" && /^[#./]{1,64}$/.test(picture) ? picture.split("/") : [];
  const cells = rows.flatMap((text, row) =>
    [...text].flatMap((mark, col) => (mark === "#" ? [/** @type {Cell} */ ([row, col])] : [])),
  );
  if (cells.length === 0 || rows.some((text) => text.length !== rows[0].length)) {
    throw new RangeError(
      'a piece is equally long rows of "#" and ".", joined by "/", as in "##/#.", or a matrix of 0 and 1',
    );
  }
  return pieceOf(cells);
}

/**
 * The piece made of these cells, moved to the top left.
 * @param {Cell[]} covered at least one cell, in reading order
 * @returns {Piece}
 */
export function pieceOf(covered) {
  const top = Math.min(...covered.map(([row]) => row));
  const left = Math.min(...covered.map(([, col]) => col));
  const cells = covered.map(([row, col]) => /** @type {Cell} */ ([row - top, col - left]));
  const height = 1 + Math.max(...cells.map(([row]) => row));
  const width = 1 + Math.max(...cells.map(([, col]) => col));
  if (Math.max(height, width) > LARGEST_SIDE) {
    throw new RangeError(`a piece is at most ${LARGEST_SIDE}×${LARGEST_SIDE}, not ${height}×${width}`);
  }
  const marks = Array.from({ length: height }, () => Array(width).fill("."));
  for (const [row, col] of cells) marks[row][col] = "#";
  return { picture: marks.map((row) => row.join("")).join("/"), height, width, cells };
}

/**
 * The cells that a piece covers with the top-left corner of its bounding box at (row, col).
 * @param {Piece} piece
 * @param {{ row: number, col: number }} corner
 * @returns {Cell[]}
 */
export function cellsAt(piece, { row, col }) {
  return piece.cells.map(([down, across]) => [row + down, col + across]);
}
