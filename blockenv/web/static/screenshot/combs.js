// A comb is a row of evenly spaced upright lines. A board's grid is one comb in the picture and one in the
// turned picture.

import { bestFirst, range } from "./lists.js";

/**
 * @import { Picture } from "./picture.js"
 * @typedef {{ start: number, pitch: number, gaps: number, score: number }} Comb
 */

/** In pixels: the length of edge that is judged at once. */
const STRETCH = 16;
/** An edge of this strength counts half as much as the strongest, so that faint grid lines are heard. */
const FAINT = 5;
/** The gaps that a comb may have, and the number of combs that are kept. */
const [FEWEST, MOST, KEPT] = [5, 11, 40];

/**
 * The likeliest combs, best first, no two with the same lines.
 * @param {Picture} picture
 * @param {number[]} pitches the least and the most
 */
export function findCombs(picture, [finest, widest]) {
  const edges = edgeProfile(picture);
  const sums = new Float64Array(edges.length + 1);
  edges.forEach((edge, x) => (sums[x + 1] = sums[x] + edge));
  /** @type {Comb[]} */
  const combs = [];
  for (let pitch = finest; pitch <= widest; pitch *= 1.008)
    combs.push(...combsOf(lineProfile(sums, pitch), pitch));
  /** @type {Comb[]} */
  const kept = [];
  for (const comb of bestFirst(combs, ({ score }) => score)) {
    if (kept.length < KEPT && !kept.some((other) => alike(comb, other))) kept.push(comb);
  }
  return kept;
}

/**
 * The best comb of this pitch that starts in each sixth of it.
 * @type {(lines: Float64Array, pitch: number) => Comb[]}
 */
function combsOf(lines, pitch) {
  const best = range(6).map(() => ({ start: 0, pitch, gaps: 0, score: 0 }));
  const stride = Math.ceil(pitch / 30);
  for (let start = 0; start + FEWEST * pitch < lines.length; start += stride) {
    const comb = best[Math.floor((6 * start) / pitch) % 6];
    let total = 0;
    for (let gaps = 0; gaps <= MOST && start + gaps * pitch < lines.length; gaps++) {
      total += lines[Math.floor(start + gaps * pitch)];
      const score = gaps < FEWEST ? 0 : total / Math.sqrt(gaps + 1);
      if (score <= comb.score) continue;
      comb.start = start;
      comb.gaps = gaps;
      comb.score = score;
    }
  }
  return best.filter(({ score }) => score > 0);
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
 * @param {Float64Array} sums running totals of the edges
 * @param {number} pitch
 */
function lineProfile(sums, pitch) {
  const lines = new Float64Array(sums.length - 1);
  const [near, far, half, wide] = [0.04, 0.1, 0.5, 0.2].map((share) => Math.round(share * pitch) | 0);
  for (let x = 0; x < lines.length; x++) {
    const middles = meanAround(sums, x - half, wide) + meanAround(sums, x + half, wide);
    const excess = meanAround(sums, x, near) + meanAround(sums, x, far) - middles;
    lines[x] = excess > 0 ? Math.sqrt(excess) : -Math.sqrt(-excess);
  }
  return lines;
}

/** @type {(sums: Float64Array, x: number, reach: number) => number} */
function meanAround(sums, x, reach) {
  const from = Math.max(0, x - reach);
  const to = Math.min(sums.length - 1, x + reach + 1);
  return from < to ? (sums[to] - sums[from]) / (2 * reach + 1) : 0;
}

/** @type {(a: Comb, b: Comb) => boolean} */
function alike(a, b) {
  const offset = (a.start + Math.round(a.gaps / 2) * a.pitch - b.start) / b.pitch;
  return Math.abs(a.pitch / b.pitch - 1) < 0.04 && Math.abs(offset - Math.round(offset)) < 0.25;
}
