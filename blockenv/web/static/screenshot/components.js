// Proposes boxes that may hold a piece, from the connected components of several thresholded images. No one
// threshold separates a piece from every background, so `pieces.js` scores all that they find.

import { distance } from "./image.js";
import { cluster, rankBy } from "./stats.js";

/** @import { Box, Colour, IntegralImage } from "./image.js" */

/** A piece's least and greatest side, and the gaps between its tiles, in pixels when the board is 440 wide. */
const [SHORTEST, LONGEST, GAPS] = [8, 270, [1, 4, 8]];

/**
 * Return boxes around whatever edges enclose, and around whatever differs from a dominant colour.
 * @param {IntegralImage} image
 * @returns {Box[]}
 */
export function proposeBoxes(image) {
  const { width, height } = image;
  const [colours, edges] = [new Uint8Array(3 * width * height), new Uint16Array(width * height)];
  const transposed = image.transposed;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const colour = image.colourAt(x + 0.5, y + 0.5, 1);
      for (let part = 0; part < 3; part++) colours[3 * at + part] = colour[part];
      edges[at] = Math.max(image.edgeAt(x, y - 1, y + 2), transposed.edgeAt(y, x - 1, x + 2));
    }
  }
  const found = [7, 16, 36, 70].map((threshold) => connectedComponents(edges, threshold, width, -1));
  for (const background of dominantColours(colours)) {
    const contrast = erodedContrast(colours, background, width);
    found.push(
      ...[12, 24, 38, 60, 100].map((threshold) => connectedComponents(contrast, threshold, width, 2)),
    );
  }
  const boxes = found.flatMap((parts) => GAPS.flatMap((gap) => mergeBoxes(parts, gap))).filter(isPieceSized);
  const roughly = (/** @type {Box} */ { left, top, width: wide, height: high }) =>
    String([left, top, left + wide, top + high].map((side) => side >> 1));
  return [...new Map(boxes.map((box) => [roughly(box), box])).values()];
}

/** @param {Box} box */
const isPieceSized = ({ width, height }) =>
  Math.min(width, height) >= SHORTEST && Math.max(width, height) <= LONGEST;

/**
 * Return up to three distinct colours that each cover much of the picture: the page, a panel, the slots.
 * @param {Uint8Array} colours
 */
function dominantColours(colours) {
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
  for (const { colour } of rankBy([...bins.values()], ({ count }) => count)) {
    if (kept.length < 3 && kept.every((other) => distance(colour, other) > 14)) kept.push(colour);
  }
  return kept;
}

/**
 * Return each pixel's distance from a colour, eroded by two pixels so that thin lines and text vanish.
 * @type {(colours: Uint8Array, background: Colour, width: number) => Uint16Array}
 */
function erodedContrast(colours, [red, green, blue], width) {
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
 * Return the bounding boxes, with a margin, of the piece-sized components where the values reach `threshold`.
 * @type {(values: Uint16Array, threshold: number, width: number, margin: number) => Box[]}
 */
function connectedComponents(values, threshold, width, margin) {
  const [seen, stack] = [new Uint8Array(values.length), new Int32Array(values.length)];
  let waiting = 0;
  const visit = (/** @type {number} */ at) => {
    if (at < 0 || at >= values.length || seen[at] || values[at] < threshold) return;
    seen[at] = 1;
    stack[waiting++] = at;
  };
  const boxes = [];
  for (let first = 0; first < values.length; first++) {
    if (values[first] < threshold || seen[first]) continue;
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

/**
 * Return the boxes merged with those beside them, as a piece's tiles are. A box inside another stays apart,
 * as a piece does from its slot.
 * @type {(parts: Box[], gap: number) => Box[]}
 */
function mergeBoxes(parts, gap) {
  const groups = cluster(parts, (a, b) => separation(a, b) <= gap && !isInside(a, b) && !isInside(b, a));
  return groups.map(boundingBox);
}

/** @type {(boxes: Box[]) => Box} */
export function boundingBox(boxes) {
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const width = Math.max(...boxes.map((box) => box.left + box.width)) - left;
  return { left, top, width, height: Math.max(...boxes.map((box) => box.top + box.height)) - top };
}

/**
 * Return the gap between two boxes, which is negative if they overlap.
 * @type {(a: Box, b: Box) => number}
 */
export const separation = (a, b) =>
  Math.max(
    a.left - b.left - b.width,
    b.left - a.left - a.width,
    a.top - b.top - b.height,
    b.top - a.top - a.height,
  );

/** @type {(inner: Box, outer: Box, slack?: number) => boolean} */
export const isInside = (inner, outer, slack = 2) =>
  inner.left >= outer.left - slack &&
  inner.top >= outer.top - slack &&
  inner.left + inner.width <= outer.left + outer.width + slack &&
  inner.top + inner.height <= outer.top + outer.height + slack;
