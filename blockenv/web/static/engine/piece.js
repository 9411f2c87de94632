/**
 * @typedef {[row: number, col: number]} Cell
 * @typedef {{ picture: string, height: number, width: number, cells: Cell[] }} Piece
 */

/** A piece's bounding box is at most this many cells on a side. */
export const LARGEST_SIDE = 5;

const LONGEST_PICTURE = 1000;

// The marks and checks below are those of Python's `formats/cells.py`. `tests/reading_cases.json` holds the two equal.
const [BLACK, COLOURED] = [/[█■◼◾▪⬛]/u, /[🟥🟧🟨🟩🟦🟪🟫🧱]/u];
const FILLED = new RegExp(`[Xx1]|${BLACK.source}|${COLOURED.source}`, "gu");
const EMPTY = /[_0·□◻◽▫⬜]/gu;
const PADDING = /[ \t\r,;|"'“”]/g;
const INVISIBLE = /\ufe0e|\ufe0f|[\ufeff\u200b-\u200f\u2060]/g;

/** @param {string} text */
const normalised = (text) => text.normalize("NFKC").replace(INVISIBLE, "");

/**
 * Return the text's cells as `#` and `.`, with nothing between them. Other characters are kept.
 * @param {string} text
 */
export const marks = (text) =>
  /^[#.]*$/.test(text)
    ? text
    : normalised(text).replace(FILLED, "#").replace(EMPTY, ".").replace(PADDING, "");

/**
 * Return an array or a typed array as a new array, and null for anything else.
 * @param {any} value
 * @returns {any[] | null}
 */
export const listed = (value) =>
  Array.isArray(value) || ArrayBuffer.isView(value) ? Array.from(/** @type {any} */ (value)) : null;

/**
 * Return `#` or `.` for one cell, and `?` for anything else.
 * @param {unknown} cell
 */
export function markOf(cell) {
  if (cell === "#" || cell === ".") return cell;
  const mark = typeof cell === "string" ? marks(cell) : cell;
  return mark === "#" || mark === 1 || mark === true
    ? "#"
    : mark === "." || mark === 0 || mark === false
      ? "."
      : "?";
}

/**
 * Return a picture, a list of rows or a matrix as text, with `?` for whatever is no cell.
 * @param {unknown} given
 */
export function asText(given) {
  const rows = listed(given);
  if (!rows) return typeof given === "string" ? given : "?";
  if (rows.every((row) => typeof row === "string" && !row.includes("/"))) return rows.join("/");
  const matrix = rows.map((row) => listed(row) ?? ["?"]);
  if (mayBeCoordinates(matrix)) {
    throw new RangeError(
      'a piece could be a list of [row, col] cells, which is not read, or a matrix; draw it, as in "##/#."',
    );
  }
  return matrix.map((row) => row.map(markOf).join("")).join("/");
}

/**
 * Return whether the rows are distinct pairs of numbers that make better sense as `[row, col]` cells.
 * @param {any[][]} rows
 */
function mayBeCoordinates(rows) {
  if (!rows.every((row) => row.length === 2 && row.every((each) => typeof each === "number"))) return false;
  const pairs = rows.map(String);
  const isOddMatrix =
    pairs.includes("0,0") ||
    rows.flat().some((each) => each > 1) ||
    (rows.length === 3 && pairs[1] !== "1,1");
  return isOddMatrix && new Set(pairs).size === rows.length;
}

/**
 * Return whether rows of filled cells show another piece when their blanks are taken for gaps.
 * @param {string[]} rows
 */
function blanksMayBeGaps(rows) {
  let spaced = rows.map((row) => normalised(row).replace(/["'“”\r]/g, ""));
  const fields = (/** @type {string} */ row) => row.split(/[\t,;|]/).map((field) => field.trim() || " ");
  if (/[\t,;|]/.test(spaced.join(""))) spaced = spaced.map((row) => fields(row).join(" "));
  const bare = spaced.map((row) => row.trim());
  if (spaced.join("/") === bare.join(" / ") && (rows.length > 2 || bare[0].includes(" "))) spaced = bare;
  const columns = spaced.map((row) => [...row].flatMap((mark, col) => (mark === " " ? [] : [col])));
  const used = columns.flat().sort((a, b) => a - b);
  const pitch = used.every((col) => col % 2 === used[0] % 2) ? 2 : 1; // One space between cells is not a gap.
  const width = (used[used.length - 1] - used[0]) / pitch + 1;
  return width <= LARGEST_SIDE && columns.some((row) => row.length !== width);
}

/**
 * Return the piece in a picture such as `##/#.`, a list of its rows, or a matrix of 0 and 1, without empty margins.
 * @param {unknown} given
 * @returns {Piece}
 */
export function parsePiece(given) {
  const drawn = asText(given);
  const typed = drawn.length > LONGEST_PICTURE ? [] : drawn.replace(/^\s*\n|\n\s*$/g, "").split(/[/\n]/);
  const rows = typed.map(marks);
  const cells = rows.flatMap((text, row) =>
    [...text].flatMap((mark, col) => (mark === "#" ? [/** @type {Cell} */ ([row, col])] : [])),
  );
  const isSize = /[01] ?[xX] ?[01]/.test(drawn);
  if (
    cells.length === 0 ||
    isSize ||
    rows.some((text) => text.length !== rows[0].length || /[^#.]/.test(text))
  ) {
    throw new RangeError(
      'a piece is equally long rows of "#" and ".", joined by "/", as in "##/#.", or a matrix of 0 and 1',
    );
  }
  if (
    !rows.join("").includes(".") &&
    (blanksMayBeGaps(typed) || (BLACK.test(drawn) && COLOURED.test(drawn)))
  ) {
    throw new RangeError('a piece has blanks or ⬛ that may be gaps; write "." for each gap');
  }
  return pieceOf(cells);
}

/**
 * Return the piece made of these cells, moved to the top left.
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
  const grid = Array.from({ length: height }, () => Array(width).fill("."));
  for (const [row, col] of cells) grid[row][col] = "#";
  return { picture: grid.map((row) => row.join("")).join("/"), height, width, cells };
}

/**
 * Return a piece after so many clockwise quarter turns.
 * @param {Piece} piece
 * @param {number} turn
 * @returns {Piece}
 */
export function turned(piece, turn) {
  if (turn === 0) return piece;
  const cells = piece.cells.map(([row, col]) => /** @type {Cell} */ ([col, piece.height - 1 - row]));
  return turned(pieceOf(cells.sort((a, b) => a[0] - b[0] || a[1] - b[1])), turn - 1);
}

/**
 * Return the cells that a piece covers, once turned, with the top-left corner of its bounding box at (row, col).
 * @param {Piece} piece
 * @param {{ row: number, col: number, turn?: number }} corner
 * @returns {Cell[]}
 */
export function cellsAt(piece, { row, col, turn = 0 }) {
  return turned(piece, turn).cells.map(([down, across]) => [row + down, col + across]);
}
