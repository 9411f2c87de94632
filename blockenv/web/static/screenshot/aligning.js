// The search leaves a grid up to an eighth of a cell off. This centres its lines on the gaps between cells.

import { edgeProfile } from "./combs.js";
import { median, range } from "./lists.js";
import { Picture } from "./picture.js";

/**
 * @import { Grid } from "./grid.js"
 * @import { Pixels } from "./picture.js"
 */

/** In pixels: a cell as it is scaled here, the margin around the board, and how far its rim may move. */
const [PITCH, MARGIN, PLAY] = [48, 20, 9];

/** @type {(pixels: Pixels, grid: Grid) => Grid} */
export function aligned(pixels, grid) {
  const { size } = grid;
  const scale = (size * PITCH) / grid.width;
  const margin = MARGIN / scale;
  const picture = Picture.of(
    pixels,
    {
      left: grid.left - margin,
      top: grid.top - margin,
      width: grid.width + 2 * margin,
      height: grid.height + 2 * margin,
    },
    scale,
  );
  const [[left, right], [top, bottom]] = [picture, picture.turned].map((view) =>
    ends(view, size).map((at) => at / scale - margin),
  );
  return { ...grid, left: grid.left + left, top: grid.top + top, width: right - left, height: bottom - top };
}

/**
 * The first and last of the evenly spaced lines about which the edges mirror each other best.
 * @type {(picture: Picture, size: number) => number[]}
 */
function ends(picture, size) {
  const profile = edgeProfile(picture);
  const floor = median([...profile]);
  const edges = profile.map((edge) => Math.max(0, edge - floor));
  const halves = range(2 * edges.length).map((twice) => {
    let mirrored = 0;
    for (let x = Math.ceil(twice / 2 - PLAY); x <= twice / 2 + PLAY; x++) {
      mirrored += (edges[x] ?? 0) * (edges[twice - x] ?? 0) * (1 - Math.abs(x - twice / 2) / (PLAY + 1));
    }
    return Math.sqrt(mirrored);
  });
  let best = { score: 0, found: [MARGIN, picture.width - MARGIN] };
  for (let first = MARGIN - PLAY; first <= MARGIN + PLAY; first += 0.5) {
    for (let last = picture.width - MARGIN - PLAY; last <= picture.width - MARGIN + PLAY; last += 0.5) {
      let score = 0;
      for (let line = 1; line < size; line++)
        score += halves[Math.round(2 * (first + ((last - first) * line) / size))];
      if (score > best.score) best = { score, found: [first, last] };
    }
  }
  return best.found;
}
