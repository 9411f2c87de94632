// Finds the board by a grid fit. Evenly spaced lines are fitted to the edge profile of each axis. The board is
// the square on those lines whose cells have edges along their sides, and none through their middles.

import { distance, IntegralImage } from "./image.js";
import { clamp, mean, median, range, rankBy, sum } from "./stats.js";

/**
 * @import { Pixels } from "./api.d.ts"
 * @import { Box } from "./image.js"
 */

/**
 * @typedef {Box & { size: number, score: number }} Grid
 */

/** The picture is shrunk to this many pixels for the search. */
const AREA = 550_000;
/** Larger sizes than any game's are looked for too, so that part of a large board is not taken for a board. */
const [SMALLEST, LARGEST] = [5, 13];
/** The least score of a board, for each cell on its side. A perfect one has a little over 1. */
const MIN_SCORE = 0.48;

/**
 * Return the grids that could be a board, best first, in the coordinates of the pixels.
 * @param {Pixels} pixels
 * @returns {Grid[]}
 */
export function findGrids(pixels) {
  const scale = Math.min(1.5, Math.sqrt(AREA / (pixels.width * pixels.height)));
  const image = IntegralImage.of(
    pixels,
    { left: 0, top: 0, width: pixels.width, height: pixels.height },
    scale,
  );
  const shorter = Math.min(image.width, image.height);
  const pitches = [Math.max(10, shorter / 50), shorter / (SMALLEST - 0.1)];
  const [vertical, horizontal] = [image, image.transposed].map((view) => fitLines(view, pitches));
  const pairs = vertical.flatMap((x) =>
    horizontal.filter((y) => Math.abs(x.pitch / y.pitch - 1) < 0.045).map((y) => [x, y]),
  );
  const squares = rankBy(pairs, ([x, y]) => x.score / vertical[0].score + y.score / horizontal[0].score)
    .slice(0, 24)
    .flatMap(([x, y]) => bestSquares(image, x, y));
  const grids = squares.map((square) => ({
    size: square.size,
    score: square.score - Math.min(1.5, leakage(image, square)),
    left: square.left / scale,
    top: square.top / scale,
    width: square.width / scale,
    height: square.height / scale,
  }));
  return rankBy(grids, ({ score }) => score).filter(({ score, size }) => score > MIN_SCORE * size);
}

/**
 * Return the best few squares on these vertical and horizontal lines.
 * @type {(image: IntegralImage, x: LineFit, y: LineFit) => Grid[]}
 */
function bestSquares(image, x, y) {
  const [xs, ys] = [linesOf(x, image.width), linesOf(y, image.height)];
  const [vertical, horizontal] = [measureLines(image, xs, ys), measureLines(image.transposed, ys, xs)];
  const squares = [];
  for (let size = SMALLEST; size <= LARGEST; size++) {
    const [width, height] = [size * x.pitch, size * y.pitch];
    for (let row = 0; row + size < ys.length; row++) {
      for (let col = 0; col + size < xs.length; col++) {
        const score = scoreSquare(
          squareContrasts(vertical, col, row, size).concat(squareContrasts(horizontal, row, col, size)),
        );
        if (score > MIN_SCORE * size)
          squares.push({ left: xs[col], top: ys[row], width, height, size, score });
      }
    }
  }
  return rankBy(squares, ({ score }) => score).slice(0, 16);
}

/**
 * Return a fit's lines and a few more at each end. The outermost may lie just outside a cropped picture.
 * @type {(fit: LineFit, length: number) => number[]}
 */
function linesOf({ start, pitch, gaps }, length) {
  return range(gaps + 11)
    .map((line) => start + (line - 5) * pitch)
    .filter((at) => at > -0.25 * pitch && at < length + 0.25 * pitch);
}

/**
 * Return a square's score. Each line or band adds to it unless it is much fainter than the rest, so a square
 * gains nothing by spilling over the board's rim, or by cutting its cells in two.
 * @param {number[]} contrasts
 */
function scoreSquare(contrasts) {
  const usual = mean(contrasts);
  if (usual < 0.1) return 0;
  return (
    Math.sqrt(usual) * sum(contrasts.map((edgeContrast) => Math.min(1, edgeContrast / (0.6 * usual)) - 0.72))
  );
}

/**
 * Return a penalty of up to 1 for each side of a square beyond which its own colours continue. They do if it
 * leaves out part of the board, or takes in part of the page.
 * @type {(image: IntegralImage, square: Grid) => number}
 */
function leakage(image, { left, top, width, height, size }) {
  /** @type {(row: number, col: number) => number[]} */
  const colourAt = (row, col) =>
    image.colourAt(
      left + ((col + 0.5) * width) / size,
      top + ((row + 0.5) * height) / size,
      width / size / 4,
    );
  const inside = range(size * size).map((at) => colourAt(Math.floor(at / size), at % size));
  const beyond = range(size).flatMap((at) =>
    [-0.85, size - 0.15].flatMap((line) => [colourAt(line, at), colourAt(at, line)]),
  );
  return beyond.filter((colour) => inside.some((other) => distance(colour, other) < 14)).length / size;
}

/**
 * Return whether a grid is only part of a board that the picture's edge cuts through. Such a grid is close to
 * that edge, and its lines continue past it: up to the edge, or into the cells that it left out to be square.
 * @type {(pixels: Pixels, grid: Grid) => boolean}
 */
export function isCutOff(pixels, grid) {
  const { size } = grid;
  const cell = grid.width / size;
  const around = {
    left: grid.left - cell,
    top: grid.top - cell,
    width: grid.width + 2 * cell,
    height: grid.height + 2 * cell,
  };
  const image = IntegralImage.of(pixels, around, PITCH / cell);
  // In cells, from each side of the grid to the picture's edge: above and below, then left and right.
  const margins = [
    [grid.top, pixels.height - grid.top - grid.height],
    [grid.left, pixels.width - grid.left - grid.width],
  ].map((pair) => pair.map((margin) => margin / cell));

  return [image, image.transposed].some((view, axis) => {
    const [xs, ys] = [view.width, view.height].map((side) =>
      range(size + 3).map((at) => (at * side) / (size + 2)),
    );
    const innerLines = measureLines(view, xs, ys).slice(2, -2);
    /** @type {(from: number, to: number) => number} the mean contrast of the vertical lines in these rows */
    const contrast = (from, to) => mean(innerLines.map(({ inner }) => inner[to] - inner[from])) / (to - from);
    return [0, size + 1].some((row, side) => {
      const margin = margins[axis][side];
      const continues = margin > 0.3 && contrast(row, row + 1) > 0.6 * contrast(1, size + 1);
      return continues && Math.min(margin, ...margins[1 - axis]) < 1.2;
    });
  });
}

// Fitting lines to one axis

/** @typedef {{ start: number, pitch: number, gaps: number, score: number }} LineFit evenly spaced lines */

/** In pixels: the length of edge that is measured at once. */
const EDGE_LENGTH = 16;
/** An edge of this strength counts half as much as the strongest, so that faint grid lines count too. */
const HALF_SATURATION = 5;
/** How many gaps a fit may have between its lines, and how many fits are kept. */
const [MIN_GAPS, MAX_GAPS, MAX_FITS] = [5, 11, 40];

/**
 * Return the best fits of vertical lines, best first, no two with the same lines.
 * @param {IntegralImage} image
 * @param {number[]} pitches the least and the greatest distance between lines
 */
function fitLines(image, [minPitch, maxPitch]) {
  const edges = edgeProfile(image);
  const sums = new Float64Array(edges.length + 1);
  edges.forEach((edge, x) => (sums[x + 1] = sums[x] + edge));
  /** @type {LineFit[]} */
  const fits = [];
  for (let pitch = minPitch; pitch <= maxPitch; pitch *= 1.008)
    fits.push(...fitsWithPitch(lineProfile(sums, pitch), pitch));
  /** @type {LineFit[]} */
  const kept = [];
  for (const fit of rankBy(fits, ({ score }) => score)) {
    if (kept.length < MAX_FITS && !kept.some((other) => haveSameLines(fit, other))) kept.push(fit);
  }
  return kept;
}

/**
 * Return the best fit with this pitch for each of six phases.
 * @type {(lines: Float64Array, pitch: number) => LineFit[]}
 */
function fitsWithPitch(lines, pitch) {
  const best = range(6).map(() => ({ start: 0, pitch, gaps: 0, score: 0 }));
  const stride = Math.ceil(pitch / 30);
  for (let start = 0; start + MIN_GAPS * pitch < lines.length; start += stride) {
    const fit = best[Math.floor((6 * start) / pitch) % 6];
    let total = 0;
    for (let gaps = 0; gaps <= MAX_GAPS && start + gaps * pitch < lines.length; gaps++) {
      total += lines[Math.floor(start + gaps * pitch)];
      const score = gaps < MIN_GAPS ? 0 : total / Math.sqrt(gaps + 1);
      if (score <= fit.score) continue;
      fit.start = start;
      fit.gaps = gaps;
      fit.score = score;
    }
  }
  return best.filter(({ score }) => score > 0);
}

/**
 * Return how much vertical edge lies at each x.
 * @param {IntegralImage} image
 */
function edgeProfile(image) {
  const edges = new Float64Array(image.width + 1);
  for (let top = 0; top < image.height; top += EDGE_LENGTH) {
    for (let x = 0; x < edges.length; x++) {
      const strength = image.edgeAt(x, top, top + EDGE_LENGTH);
      edges[x] += strength / (strength + HALF_SATURATION);
    }
  }
  return edges;
}

/**
 * Return, for each x, by how much the edges there exceed those in the middles of the cells on either side.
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

/** @type {(a: LineFit, b: LineFit) => boolean} */
function haveSameLines(a, b) {
  const offset = (a.start + Math.round(a.gaps / 2) * a.pitch - b.start) / b.pitch;
  return Math.abs(a.pitch / b.pitch - 1) < 0.04 && Math.abs(offset - Math.round(offset)) < 0.25;
}

// Measuring the sides of cells

/**
 * @typedef {{ inner: number[], rim: number[] }} Line running totals of the edge contrast along a line, taken
 *   as an inner line of the board, and as its rim, beyond which there may be anything
 */

/** The edge contrast given to a side that lies where the picture ends. */
const CROPPED_CONTRAST = 0.6;

/**
 * Return the edge contrast along each vertical line of a grid.
 * @type {(image: IntegralImage, xs: number[], ys: number[]) => Line[]}
 */
function measureLines(image, xs, ys) {
  const pitch = xs[1] - xs[0];
  const lines = xs.map(() => ({ inner: [0], rim: [0] }));
  for (let row = 0; row + 1 < ys.length; row++) {
    const [top, bottom] = [ys[row] + 0.15 * pitch, ys[row + 1] - 0.15 * pitch];
    /** @type {(x: number, reach: number) => number} */
    const edgeNear = (x, reach) => image.strongestEdge(x - reach * pitch, x + reach * pitch, top, bottom);
    let before = edgeNear(xs[0] - pitch / 2, 0.2);
    xs.forEach((x, at) => {
      const { inner, rim } = lines[at];
      const [side, after] = [edgeNear(x, 0.12), edgeNear(x + pitch / 2, 0.2)];
      const cropped = Math.min(x, image.width - x) < 3;
      inner.push(inner[row] + edgeContrast(side, (before + after) / 2));
      rim.push(rim[row] + (cropped ? CROPPED_CONTRAST : edgeContrast(side, Math.min(before, after))));
      before = after;
    });
  }
  return lines;
}

/**
 * Return how much stronger the edge on a cell's side is than that in its middle, up to 1. It is relative, so a
 * faint line on a plain board counts as much as a bold one on wood.
 * @type {(side: number, middle: number) => number}
 */
const edgeContrast = (side, middle) => clamp((side - middle) / (0.6 * (side + middle) + 1), -0.3, 1);

/**
 * Return the mean edge contrast of a square's vertical sides, along each line and across each row of cells.
 * @type {(lines: Line[], col: number, row: number, size: number) => number[]}
 */
function squareContrasts(lines, col, row, size) {
  const means = [];
  for (let at = 0; at <= size; at++) {
    const totals = at % size ? lines[col + at].inner : lines[col + at].rim;
    means.push((totals[row + size] - totals[row]) / size);
  }
  for (let band = row; band < row + size; band++) {
    let total = 0;
    for (let at = col + 1; at < col + size; at++) total += lines[at].inner[band + 1] - lines[at].inner[band];
    means.push(total / (size - 1));
  }
  return means;
}

// Refining the fit

/** In pixels: a cell as it is scaled here, the margin around the board, and how far its rim may move. */
const [PITCH, MARGIN, MAX_SHIFT] = [48, 20, 9];

/**
 * Return the grid with its lines centred on the gaps between cells. The search leaves them a little off.
 * @type {(pixels: Pixels, grid: Grid) => Grid}
 */
export function refineGrid(pixels, grid) {
  const { size } = grid;
  const scale = (size * PITCH) / grid.width;
  const margin = MARGIN / scale;
  const image = IntegralImage.of(
    pixels,
    {
      left: grid.left - margin,
      top: grid.top - margin,
      width: grid.width + 2 * margin,
      height: grid.height + 2 * margin,
    },
    scale,
  );
  const [[left, right], [top, bottom]] = [image, image.transposed].map((view) =>
    refineAxis(view, size).map((at) => at / scale - margin),
  );
  return { ...grid, left: grid.left + left, top: grid.top + top, width: right - left, height: bottom - top };
}

/**
 * Return the first and last of the evenly spaced lines about which the edges are most symmetric.
 * @type {(image: IntegralImage, size: number) => number[]}
 */
function refineAxis(image, size) {
  const profile = edgeProfile(image);
  const floor = median([...profile]);
  const edges = profile.map((edge) => Math.max(0, edge - floor));
  const halves = range(2 * edges.length).map((twice) => {
    let mirrored = 0;
    for (let x = Math.ceil(twice / 2 - MAX_SHIFT); x <= twice / 2 + MAX_SHIFT; x++) {
      mirrored += (edges[x] ?? 0) * (edges[twice - x] ?? 0) * (1 - Math.abs(x - twice / 2) / (MAX_SHIFT + 1));
    }
    return Math.sqrt(mirrored);
  });
  let best = { score: 0, found: [MARGIN, image.width - MARGIN] };
  for (let first = MARGIN - MAX_SHIFT; first <= MARGIN + MAX_SHIFT; first += 0.5) {
    for (let last = image.width - MARGIN - MAX_SHIFT; last <= image.width - MARGIN + MAX_SHIFT; last += 0.5) {
      let score = 0;
      for (let line = 1; line < size; line++)
        score += halves[Math.round(2 * (first + ((last - first) * line) / size))];
      if (score > best.score) best = { score, found: [first, last] };
    }
  }
  return best.found;
}
