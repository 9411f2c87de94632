import { Stencil } from "./stencil.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { BagPiece, Rules } from "../engine/rules.js"
 */

/** What the search and the features need to know about a game's board and bag, worked out once. */
export class Geometry {
  /** @param {Rules} rules */
  constructor(rules) {
    const { size, box, bag, data } = rules;
    this.rules = rules;
    this.size = size;
    /** A row with every cell. */
    this.whole = (1 << size) - 1;
    this.clearsRows = data.clears.includes("rows");
    this.clearsColumns = data.clears.includes("columns");
    const [boxHeight, boxWidth] = box ?? [0, 0];
    this.boxHeight = boxHeight;
    /** Each box's first row, and its cells in any one of its rows. */
    this.boxes = rules.boxes.map(([corner]) => ({
      top: Math.floor(corner / size),
      columns: ((1 << boxWidth) - 1) << (corner % size),
    }));
    /** The columns with another box to their right. */
    this.boxRights =
      this.boxes.reduce((all, { columns }) => all | (columns & ~(columns >> 1)), 0) & (this.whole >> 1);

    const shapes = groupByShape(bag);
    const weight = (/** @type {BagPiece[]} */ pieces) => pieces.reduce((sum, piece) => sum + piece.weight, 0);
    this.shapeCount = shapes.length;
    /** `chance` is a piece's share of the bag's weight, and `share` its share of its shape's. */
    this.bag = bag.map((piece) => {
      const shape = shapes.findIndex((pieces) => pieces.includes(piece));
      const chance = Math.fround(piece.weight / weight(bag));
      return {
        stencil: new Stencil(piece, size),
        shape,
        chance,
        share: Math.fround(piece.weight / weight(shapes[shape])),
      };
    });
    this.largest = this.bag[shapes[0][0].id].stencil;
  }
}

/**
 * The bag, grouped into turns and mirror images of one shape. Most cells first, then bag order.
 * @param {BagPiece[]} bag
 */
function groupByShape(bag) {
  /** @type {Map<string, BagPiece[]>} */
  const groups = new Map();
  for (const piece of bag) groups.set(leastWay(piece), [...(groups.get(leastWay(piece)) ?? []), piece]);
  return [...groups.values()].sort((a, b) => b[0].cells.length - a[0].cells.length);
}

/**
 * The same text for every turn and mirror image of a piece.
 * @param {Piece} piece
 */
function leastWay({ cells, height, width }) {
  const ways = [0, 1, 2, 3, 4, 5, 6, 7].map((way) => {
    const flipped = cells.map(([row, col]) => [
      way & 1 ? height - 1 - row : row,
      way & 2 ? width - 1 - col : col,
    ]);
    return flipped
      .map((cell) => String(way & 4 ? cell.reverse() : cell))
      .sort()
      .join(" ");
  });
  return ways.sort()[0];
}
