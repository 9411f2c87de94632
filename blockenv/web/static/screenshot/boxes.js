import { linked } from "./lists.js";

/** @typedef {{ left: number, top: number, width: number, height: number }} Box */

/**
 * Boxes merged with those beside them, as a piece's tiles are. One that lies within another stays apart,
 * as a piece does from its slot.
 * @type {(parts: Box[], gap: number) => Box[]}
 */
export function joined(parts, gap) {
  const groups = linked(parts, (a, b) => separation(a, b) <= gap && !within(a, b) && !within(b, a));
  return groups.map((group) => {
    const [left, top] = [Math.min(...group.map((box) => box.left)), Math.min(...group.map((box) => box.top))];
    const width = Math.max(...group.map((box) => box.left + box.width)) - left;
    return { left, top, width, height: Math.max(...group.map((box) => box.top + box.height)) - top };
  });
}

/**
 * The gap between two boxes, which is negative if they overlap.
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
export const within = (inner, outer, slack = 2) =>
  inner.left >= outer.left - slack &&
  inner.top >= outer.top - slack &&
  inner.left + inner.width <= outer.left + outer.width + slack &&
  inner.top + inner.height <= outer.top + outer.height + slack;
