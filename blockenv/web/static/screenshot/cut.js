import { range } from "./lists.js";

/**
 * @import { Box } from "./boxes.js"
 * @import { Colour } from "./colours.js"
 * @import { Picture } from "./picture.js"
 */

/** A piece is at most this many cells on a side. */
export const LARGEST_SIDE = 5;
/** Where a cell is sampled, along each axis: away from its sides, and all over. */
const FACE = [0.22, 0.4, 0.6, 0.78];
export const WHOLE = range(8).map((step) => (step + 0.5) / 8);

/** A box cut into cells. */
export class Cut {
  /** @type {Map<number[], Colour[]>} */
  #faces = new Map();

  /**
   * @param {Picture} picture
   * @param {Box} box
   * @param {number} rows
   * @param {number} cols
   */
  constructor(picture, box, rows, cols) {
    this.picture = picture;
    this.box = box;
    this.wide = box.width / cols;
    this.high = box.height / rows;
    this.cells = range(rows * cols).map((at) => [Math.floor(at / cols), at % cols]);
  }

  /** @type {(cell: number[], places: number[]) => Colour[]} */
  samples([row, col], places) {
    const { picture, box, wide, high } = this;
    const colours = [];
    for (const y of places) {
      for (const x of places) {
        colours.push(picture.colourAt(box.left + (col + x) * wide, box.top + (row + y) * high, wide / 7));
      }
    }
    return colours;
  }

  /** @param {number[]} cell */
  face(cell) {
    const face = this.#faces.get(cell) ?? this.samples(cell, FACE);
    this.#faces.set(cell, face);
    return face;
  }

  /**
   * The strongest edge near a line through a cell, `offset` cells from its middle.
   * @type {(cell: number[], level: boolean, offset: number) => number}
   */
  edge([row, col], level, offset) {
    const { picture, box, wide, high } = this;
    const [x, y] = [box.left + (col + 0.5) * wide, box.top + (row + 0.5) * high];
    const [view, at, along] = level
      ? [picture.turned, y + offset * high, x]
      : [picture, x + offset * wide, y];
    return view.strongestEdge(at - 0.13 * wide, at + 0.13 * wide, along - 0.3 * wide, along + 0.3 * wide);
  }

  /**
   * The box around some cells, which may lie outside the cut's own box, and their picture, such as "##/#.".
   * @param {number[][]} cells
   * @returns {Box & { piece: string }}
   */
  outline(cells) {
    const [top, left] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
    const [rows, cols] = [top, left].map(
      (first, axis) => 1 + Math.max(...cells.map((cell) => cell[axis])) - first,
    );
    const { box, wide, high } = this;
    const piece = range(rows)
      .map((row) =>
        range(cols)
          .map((col) => (has(cells, top + row, left + col) ? "#" : "."))
          .join(""),
      )
      .join("/");
    return {
      left: box.left + left * wide,
      top: box.top + top * high,
      width: cols * wide,
      height: rows * high,
      piece,
    };
  }
}

/** @type {(tiles: number[][], row: number, col: number) => boolean} */
export const has = (tiles, row, col) => tiles.some((tile) => tile[0] === row && tile[1] === col);
