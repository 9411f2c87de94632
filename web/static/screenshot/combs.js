// A comb is a row of evenly spaced upright lines. A board's grid is one comb in the picture and one in the
// turned picture.

import { bestFirst } from "./lists.js";
import { clamp } from "./picture.js";

/**
 * @import { Picture } from "./picture.js"
 * @typedef {{ start: number, pitch: number, gaps: number, score: number }} Comb
 */

/** In pixels: the length of edge that is judged at once. */
const STRETCH = 16;
/** An edge of this strength counts half as much as the strongest, so that faint grid lines are heard. */
const FAINT = 5;

/**
 * The likeliest combs, best first, no two with the same lines.
 * @param {Picture} picture
 * @param {{ pitches: number[], gaps: number[] }} limits the least and the most of each
 * @param {number} count
 */
export function findCombs(picture, { pitches: [finest, widest], gaps: [fewest, most] }, count) {
  const edges = edgeProfile(picture);
  /** @type {Comb[]} */
  const combs = [];
  for (let pitch = finest; pitch <= widest; pitch *= 1.004) {
    const lines = lineProfile(edges, pitch);
    /** @type {Comb[]} The best comb in each sixth of a pitch. */
    const phases = [];
    for (let start = 0; start + fewest * pitch < lines.length; start++) {
      const phase = Math.floor((6 * (start % pitch)) / pitch);
      let total = 0;
      for (let gaps = 0; gaps <= most && start + gaps * pitch < lines.length; gaps++) {
        total += lines[Math.floor(start + gaps * pitch)];
        const score = total / Math.sqrt(gaps + 1);
        if (gaps >= fewest && score > (phases[phase]?.score ?? 0))
          phases[phase] = { start, pitch, gaps, score };
      }
    }
    combs.push(...phases.filter(Boolean));
  }
  /** @type {Comb[]} */
  const kept = [];
  for (const comb of bestFirst(combs, ({ score }) => score)) {
    if (kept.length < count && !kept.some((other) => alike(comb, other))) kept.push(comb);
  }
  return kept;
}

/**
 * How much upright edge lies at each x.
 * @param {Picture} picture
 */
export function edgeProfile(picture) {
  const edges = new Float64Array(picture.width + 1);
  for (let top = 0; top < picture.height; top += STRETCH) {
    for (let x = 0; x < edges.length; x++) {
      const strength = picture.edgeAt(x, top, top + STRETCH);
      edges[x] += strength / (strength + FAINT);
    }
  }
  return edges;
}

/**
 * At each x, by how much the edges there exceed those in the middles of the cells on either side.
 * @param {Float64Array} edges
 * @param {number} pitch
 */
function lineProfile(edges, pitch) {
  const sums = new Float64Array(edges.length + 1);
  edges.forEach((edge, x) => (sums[x + 1] = sums[x] + edge));
  /** @type {(x: number, reach: number) => number} */
  const around = (x, reach) =>
    (sums[clamp(x + reach + 1, 0, edges.length)] - sums[clamp(x - reach, 0, edges.length)]) / (2 * reach + 1);
  const [near, far, half, wide] = [0.04, 0.1, 0.5, 0.2].map((share) => Math.round(share * pitch));
  return edges.map((_, x) => {
    const excess = around(x, near) + around(x, far) - around(x - half, wide) - around(x + half, wide);
    return Math.sign(excess) * Math.sqrt(Math.abs(excess));
  });
}

/** @type {(a: Comb, b: Comb) => boolean} */
function alike(a, b) {
  const offset = (a.start + Math.round(a.gaps / 2) * a.pitch - b.start) / b.pitch;
  return Math.abs(a.pitch / b.pitch - 1) < 0.04 && Math.abs(offset - Math.round(offset)) < 0.25;
}
