import { median } from "./lists.js";

/** @typedef {number[]} Colour red, green and blue, each from 0 to 255 */

/** @type {(a: Colour, b: Colour) => number} */
export const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/**
 * The colour of most of these samples, which an icon or a spark does not change.
 * @param {Colour[]} samples
 * @returns {Colour}
 */
export const usualColour = (samples) => [0, 1, 2].map((part) => median(samples.map((each) => each[part])));
