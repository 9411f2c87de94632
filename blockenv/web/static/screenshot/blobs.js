// Proposes boxes that may hold a piece. No one test tells a piece from every background, so several are
// tried, and `shapes.js` judges what they find.

import { joined } from "./boxes.js";
import { distance } from "./colours.js";
import { bestFirst } from "./lists.js";

/**
 * @import { Box } from "./boxes.js"
 * @import { Colour } from "./colours.js"
 * @import { Picture } from "./picture.js"
 */

/** In pixels of a picture in which the board is 440 wide. */
const [SHORTEST, LONGEST, GAPS] = [8, 270, [1, 4, 8]];

/**
 * Boxes around whatever edges enclose, and around whatever differs from one of the commonest colours.
 * @param {Picture} picture
 * @returns {Box[]}
 */
export function findBlobs(picture) {
  const { width, height } = picture;
  const [colours, edges] = [new Uint8Array(3 * width * height), new Uint16Array(width * height)];
  const turned = picture.turned;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const colour = picture.colourAt(x + 0.5, y + 0.5, 1);
      for (let part = 0; part < 3; part++) colours[3 * at + part] = colour[part];
      edges[at] = Math.max(picture.edgeAt(x, y - 1, y + 2), turned.edgeAt(y, x - 1, x + 2));
    }
  }
  const found = [7, 16, 36, 70].map((least) => patches(edges, least, width, -1));
  for (const background of commonestColours(colours)) {
    const contrast = solidContrast(colours, background, width);
    found.push(...[12, 24, 38, 60, 100].map((least) => patches(contrast, least, width, 2)));
  }
  const boxes = found.flatMap((parts) => GAPS.flatMap((gap) => joined(parts, gap))).filter(isPieceSized);
  const roughly = (/** @type {Box} */ { left, top, width: wide, height: high }) =>
    String([left, top, left + wide, top + high].map((side) => side >> 1));
  return [...new Map(boxes.map((box) => [roughly(box), box])).values()];
}

/** @param {Box} box */
const isPieceSized = ({ width, height }) =>
  Math.min(width, height) >= SHORTEST && Math.max(width, height) <= LONGEST;

/**
 * Up to three distinct colours that each cover much of the picture: the page, a panel, the slots.
 * @param {Uint8Array} colours
 */
function commonestColours(colours) {
  /** @type {Map<number, { colour: Colour, count: number }>} */
  const bins = new Map();
  for (let at = 0; at < colours.length; at += 3 * 17) {
    const colour = [colours[at], colours[at + 1], colours[at + 2]];
    const key = colour.reduce((bits, part) => (bits << 5) | (part >> 3), 0);
    const bin = bins.get(key) ?? { colour, count: 0 };
    bin.count++;
    bins.set(key, bin);
  }
  /** @type {Colour[]} */
  const kept = [];
  for (const { colour } of bestFirst([...bins.values()], ({ count }) => count)) {
    if (kept.length < 3 && kept.every((other) => distance(colour, other) > 14)) kept.push(colour);
  }
  return kept;
}

/**
 * Each pixel's least distance from a colour within two pixels, so that thin lines and writing vanish.
 * @type {(colours: Uint8Array, background: Colour, width: number) => Uint16Array}
 */
function solidContrast(colours, [red, green, blue], width) {
  const contrast = new Uint16Array(colours.length / 3);
  for (let at = 0; at < contrast.length; at++) {
    const r = colours[3 * at] - red;
    const g = colours[3 * at + 1] - green;
    const b = colours[3 * at + 2] - blue;
    contrast[at] = Math.sqrt(r * r + g * g + b * b);
  }
  const solid = new Uint16Array(contrast.length);
  for (let at = 2 * width, down = 2 * width; at < solid.length - down; at++) {
    solid[at] = Math.min(
      contrast[at],
      contrast[at - 2],
      contrast[at + 2],
      contrast[at - down],
      contrast[at + down],
    );
  }
  return solid;
}

/**
 * The piece-sized boxes, grown by a margin, of the connected patches where the values reach `least`.
 * @type {(values: Uint16Array, least: number, width: number, margin: number) => Box[]}
 */
function patches(values, least, width, margin) {
  const [seen, stack] = [new Uint8Array(values.length), new Int32Array(values.length)];
  let waiting = 0;
  const visit = (/** @type {number} */ at) => {
    if (at < 0 || at >= values.length || seen[at] || values[at] < least) return;
    seen[at] = 1;
    stack[waiting++] = at;
  };
  const boxes = [];
  for (let first = 0; first < values.length; first++) {
    if (values[first] < least || seen[first]) continue;
    let [left, right, last] = [width, 0, first];
    for (visit(first); waiting > 0;) {
      const at = stack[--waiting];
      const x = at % width;
      left = Math.min(left, x);
      right = Math.max(right, x);
      last = Math.max(last, at);
      if (x > 0) visit(at - 1);
      if (x < width - 1) visit(at + 1);
      visit(at - width);
      visit(at + width);
    }
    const [top, bottom, extra] = [Math.floor(first / width), Math.floor(last / width), 1 + 2 * margin];
    boxes.push({
      left: left - margin,
      top: top - margin,
      width: right - left + extra,
      height: bottom - top + extra,
    });
  }
  return boxes.filter(isPieceSized);
}
