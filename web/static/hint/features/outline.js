import { count } from "../rows.js";
import { features, scarcity } from "./sheet.js";

/** @import { Geometry } from "../geometry.js" */

/**
 * How ragged the board is. Every network reads these first.
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 */
export function writeOutline(geometry, empty) {
  writeEdges(geometry, empty);
  writeRuns(geometry, empty);
  return geometry.boxHeight ? writeBoxes(geometry, empty) : 16;
}

/**
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 */
function writeEdges({ size, whole }, empty) {
  const hasRight = whole >> 1;
  let filled = 0,
    edges = 0,
    holes = 0,
    deadEnds = 0,
    nooks = 0,
    corridors = 0,
    juts = 0,
    spikes = 0,
    diagonals = 0;
  let onWalls = 2 * size - count(empty[0]) - count(empty[size - 1]);
  for (let row = 0, above = 0; row < size; above = empty[row++]) {
    const here = empty[row],
      below = empty[row + 1],
      blocks = whole & ~here;
    // The cells whose neighbour on that side is empty.
    const right = here >> 1,
      left = here << 1;
    const acrossEdges = (here ^ right) & hasRight,
      downEdges = row < size - 1 ? here ^ below : 0;
    const openAcross = left | right,
      openDown = above | below;
    const through = (left & right) | (above & below);
    const narrow = here & (openAcross ^ openDown),
      bends = openAcross & openDown;
    filled += count(blocks);
    edges += count(acrossEdges) + count(downEdges);
    onWalls += (blocks & 1) + (blocks >> (size - 1));
    holes += count(here & ~(openAcross | openDown));
    deadEnds += count(narrow & ~through);
    nooks += count(here & bends & ~through);
    corridors += count(narrow & through);
    juts += count(blocks & bends);
    spikes += count(blocks & through);
    diagonals += count(acrossEdges & downEdges & (below ^ (below >> 1)));
  }
  features[0] = filled / 16;
  features[1] = edges / 16;
  features[2] = onWalls / 8;
  features[3] = holes;
  features[4] = deadEnds / 2;
  features[5] = nooks / 4;
  features[6] = corridors / 4;
  features[7] = juts / 4;
  features[8] = spikes / 4;
  features[9] = diagonals / 2;
}

/** @param {number} bits */
const middlesOfThree = (bits) => bits & (bits >> 1) & (bits << 1);

/** @param {number} middles */
const widened = (middles) => middles | (middles >> 1) | (middles << 1);

/**
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 */
function writeRuns({ size, whole, clearsRows, clearsColumns }, empty) {
  let squares = 0,
    outsideSquares = 0,
    outsideSmall = 0,
    shortRuns = 0,
    barsAcross = 0,
    barsDown = 0,
    emptyLines = 0;
  let emptyColumns = clearsColumns ? whole : 0;
  // The cells with two more empty cells below them, for this row and for the two rows above it.
  for (let row = 0, oneUp = 0, twoUp = 0, above = 0; row < size; above = empty[row++]) {
    const here = empty[row],
      below = empty[row + 1];
    const tall = row + 2 < size ? here & below & empty[row + 2] : 0;
    const across = middlesOfThree(here);
    const inSquares = widened(middlesOfThree(tall) | middlesOfThree(oneUp) | middlesOfThree(twoUp));
    const smallSquares = here & (here >> 1) & ((above & (above >> 1)) | (below & (below >> 1)));
    squares += count(middlesOfThree(tall));
    outsideSquares += count(here & ~inSquares);
    outsideSmall += count(here & ~(smallSquares | (smallSquares << 1)));
    shortRuns += count(here & ~widened(across)) + count(here & ~(tall | oneUp | twoUp));
    barsAcross += count(middlesOfThree(across));
    barsDown += count(tall & twoUp);
    if (clearsRows && here === whole) emptyLines++;
    emptyColumns &= here;
    twoUp = oneUp;
    oneUp = tall;
  }
  features[10] = scarcity(squares);
  features[11] = outsideSquares / 16;
  features[12] = outsideSmall / 8;
  features[13] = shortRuns / 16;
  features[14] = scarcity(barsAcross) + scarcity(barsDown);
  features[15] = (emptyLines + count(emptyColumns)) / 4;
}

/**
 * @param {Geometry} geometry
 * @param {Int32Array} empty
 */
function writeBoxes({ size, boxes, boxHeight, boxRights }, empty) {
  let emptyBoxes = 0,
    boxEdges = 0;
  for (const { top, columns } of boxes) {
    let open = columns;
    for (let row = top; row < top + boxHeight; row++) open &= empty[row];
    if (open === columns) emptyBoxes++;
  }
  for (let row = 0; row < size; row++) boxEdges += count((empty[row] ^ (empty[row] >> 1)) & boxRights);
  for (let row = boxHeight; row < size; row += boxHeight) boxEdges += count(empty[row - 1] ^ empty[row]);
  features[16] = emptyBoxes / 4;
  features[17] = boxEdges / 8;
  return 18;
}
