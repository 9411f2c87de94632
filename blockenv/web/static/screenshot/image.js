// Colours, and the integral image from which the reader takes all its samples.

import { clamp, median } from "./stats.js";

/**
 * @import { Pixels } from "./api.d.ts"
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 * @typedef {number[]} Colour red, green and blue, each from 0 to 255
 */

/** An image kept as a summed-area table, so that any rectangle's mean colour takes four look-ups. */
export class IntegralImage {
  /**
   * @param {Int32Array} sums for each corner of a pixel, the red, green and blue above it and to its left
   * @param {number} width
   * @param {number} height
   * @param {number} across how far apart two columns are in `sums`
   * @param {number} down how far apart two rows are
   */
  constructor(sums, width, height, across, down) {
    this.sums = sums;
    this.width = width;
    this.height = height;
    this.across = across;
    this.down = down;
  }

  /**
   * Return a box of some pixels, rescaled. Beyond their edges, the outermost pixels are repeated.
   * @param {Pixels} pixels
   * @param {Box} box the part to take
   * @param {number} scale
   */
  static of({ width: columns, height: rows, data }, box, scale) {
    const [xs, ys] = [
      sourceRanges(box.left, box.width, scale, columns),
      sourceRanges(box.top, box.height, scale, rows),
    ];
    const [width, height] = [xs.length / 2, ys.length / 2];
    const down = 3 * (width + 1);
    const sums = new Int32Array(down * (height + 1));
    for (let y = 0; y < height; y++) {
      let [red, green, blue] = [0, 0, 0];
      for (let x = 0; x < width; x++) {
        let r = 0;
        let g = 0;
        let b = 0;
        const bytes = 4 * (xs[2 * x + 1] - xs[2 * x]);
        for (let row = ys[2 * y]; row < ys[2 * y + 1]; row++) {
          const start = 4 * (row * columns + xs[2 * x]);
          for (let at = start; at < start + bytes; at += 4) {
            r += data[at];
            g += data[at + 1];
            b += data[at + 2];
          }
        }
        const count = (xs[2 * x + 1] - xs[2 * x]) * (ys[2 * y + 1] - ys[2 * y]);
        const at = (y + 1) * down + 3 * (x + 1);
        sums[at] = sums[at - down] + (red += r / count) + 0.5;
        sums[at + 1] = sums[at + 1 - down] + (green += g / count) + 0.5;
        sums[at + 2] = sums[at + 2 - down] + (blue += b / count) + 0.5;
      }
    }
    return new IntegralImage(sums, width, height, 3, down);
  }

  /** A view with rows and columns swapped, so that code for vertical edges finds horizontal ones too. */
  get transposed() {
    return new IntegralImage(this.sums, this.height, this.width, this.down, this.across);
  }

  /**
   * Return the mean colour of the square around a point.
   * @param {number} x
   * @param {number} y
   * @param {number} side
   * @returns {Colour}
   */
  colourAt(x, y, side) {
    const { sums, across, down } = this;
    const whole = Math.max(1, Math.round(side));
    const left = clamp(Math.round(x - whole / 2), 0, this.width - whole);
    const top = clamp(Math.round(y - whole / 2), 0, this.height - whole);
    const wide = whole * across;
    const high = whole * down;
    const part = (/** @type {number} */ at) =>
      (sums[at + wide + high] - sums[at + wide] - sums[at + high] + sums[at]) / (whole * whole);
    const corner = left * across + top * down;
    return [part(corner), part(corner + 1), part(corner + 2)];
  }

  /**
   * Return the strength of a vertical edge: the distance between the mean colours on its two sides.
   * Noise cancels along the edge, so a long one shows even when it is faint.
   * @param {number} x a whole number
   * @param {number} top
   * @param {number} bottom
   */
  edgeAt(x, top, bottom) {
    const { sums, across, down } = this;
    const from = Math.max(0, Math.round(top));
    const length = Math.min(this.height, Math.round(bottom)) - from;
    if (x < 2 || x > this.width - 2 || length < 1) return 0;
    const wide = 2 * across;
    let squares = 0;
    for (let part = 0; part < 3; part++) {
      const a = x * across + from * down + part;
      const b = a + length * down;
      const step =
        sums[b + wide] - 2 * sums[b] + sums[b - wide] - sums[a + wide] + 2 * sums[a] - sums[a - wide];
      squares += step * step;
    }
    return Math.sqrt(squares) / (2 * length);
  }

  /**
   * Return the strength of the strongest vertical edge in a rectangle.
   * @param {number} left
   * @param {number} right
   * @param {number} top
   * @param {number} bottom
   */
  strongestEdge(left, right, top, bottom) {
    let strongest = 0;
    for (let x = Math.round(left); x <= Math.round(right); x++) {
      strongest = Math.max(strongest, this.edgeAt(x, top, bottom));
    }
    return strongest;
  }
}

/**
 * Return, for each pixel of a rescaled axis, where its source pixels start and end.
 * @type {(start: number, length: number, scale: number, limit: number) => Int32Array}
 */
function sourceRanges(start, length, scale, limit) {
  const ranges = new Int32Array(2 * Math.ceil(length * scale));
  for (let at = 0; at < ranges.length; at += 2) {
    ranges[at] = clamp(Math.round(start + at / 2 / scale), 0, limit - 1);
    ranges[at + 1] = clamp(Math.round(start + (at / 2 + 1) / scale), ranges[at] + 1, limit);
  }
  return ranges;
}

/** @type {(a: Colour, b: Colour) => number} */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/**
 * Return the median of each channel, which an icon or a spark among the samples does not change.
 * @param {Colour[]} samples
 * @returns {Colour}
 */
export const medianColour = (samples) => [0, 1, 2].map((part) => median(samples.map((each) => each[part])));
