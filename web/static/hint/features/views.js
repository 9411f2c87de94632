// A view writes the features that one kind of network reads, and gives their number.

import { writeLines } from "./lines.js";
import { writeOutline } from "./outline.js";
import { writeProspects } from "./prospects.js";
import { writeShapes, writeSpace } from "./room.js";
import { writeTray } from "./tray.js";

/**
 * @import { Afterstate } from "../afterstate.js"
 * @import { Geometry } from "../geometry.js"
 * @import { Stencil } from "../stencil.js"
 * @typedef {(geometry: Geometry, afterstate: Afterstate, left: Stencil[]) => number} View
 */

/** @type {View} the board's outline, for the sieve */
export const glanceView = (geometry, { empty }) => writeOutline(geometry, empty);

/** @type {View} the board, the pieces left and the points, for the actor */
export function moveView(geometry, afterstate, left) {
  const index = writeLines(geometry, afterstate.empty, writeOutline(geometry, afterstate.empty));
  return writeTray(geometry, afterstate, left, index);
}

/** @type {View} the board in detail, for the risk network */
export function boardView(geometry, { empty }) {
  const index = writeLines(geometry, empty, writeOutline(geometry, empty));
  return writeShapes(geometry, empty, writeSpace(geometry, empty, writeProspects(geometry, empty, index)));
}
