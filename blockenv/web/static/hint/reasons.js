// Words a plan's facts as Python's `agents/reasons.py` does, from its tables.

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @typedef {{ clauses: Record<string, Record<string, string>[]>, words: Words, per_box: number }} Wording
 * @typedef {Record<string, string[]>} Words
 */

/**
 * @param {Wording} wording
 * @param {Position} position
 * @param {Record<string, number>} facts
 * @param {string} goal
 */
export function explain({ clauses, words, per_box: perBox }, { tray, rules }, facts, goal) {
  /** @type {(count: number, one: string, many: string) => string | false} */
  const counted = (count, one, many) =>
    count > 0 && `${words.numbers[count] ?? count} ${count === 1 ? one : many}`;
  /** @type {Record<string, (value: number) => string>} */
  const kinds = {
    regions: (value) =>
      [counted(value % perBox, "line", "lines"), counted(Math.floor(value / perBox), "box", "boxes")]
        .filter(Boolean)
        .join(" and "),
    multiple: (value) => words.multiples[value] ?? `${value} at once`,
    slot(value) {
      const shapes = tray.map((piece) => piece && shapeOf(piece, words));
      const shape = shapes[value - 1];
      const isClear = shape && shapes.indexOf(shape) === shapes.lastIndexOf(shape);
      return isClear ? shape : `${words.slots[value - 1]} ${shape ?? "piece"}`;
    },
    piece(value) {
      const shape = shapeOf(rules.bag[value], words);
      return shape ? `a ${shape}` : "the bag's largest piece";
    },
    points: (value) => (value === 1 ? "1 point" : `${value} points`),
    number: String,
  };
  const holds = (/** @type {string} */ needed) => !needed || needed.split(" ").every((name) => facts[name]);
  return clauses[goal]
    .map((table) => table[Object.keys(table).find(holds) ?? ""])
    .join("")
    .replace(/\{(\w+):(\w+)\}/g, (_, name, kind) => kinds[kind](facts[name]));
}

/**
 * @param {Piece} piece
 * @param {Words} words
 */
function shapeOf({ picture, height, width }, words) {
  if (picture.includes(".")) return null;
  const [short, long] = [Math.min(height, width), Math.max(height, width)];
  return short > 1 ? `${short}×${long}` : (words.bars[long] ?? `bar of ${long}`);
}
