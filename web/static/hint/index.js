// The hint, for any page, worker or Node program. It needs an exported site's `hint/`, `engine/` and weights.

import { Position } from "../engine/position.js";
import { advise } from "./advice.js";
import { readCheckpoint } from "./checkpoint.js";
import { EFFORTS } from "./efforts.js";

/**
 * @import { PositionData } from "../engine/position.js"
 * @import { Advice } from "./advice.js"
 * @typedef {(position: PositionData) => Advice | null} Hint
 */

/** @type {Map<string, Promise<Hint>>} by the address of the weights */
const loaded = new Map();

/**
 * Advice for a position, or null if no move is legal. The weights are fetched once.
 * @param {PositionData} position
 * @param {string | URL} [weights] by default, those that an exported site holds for `position.game`
 */
export async function hint(position, weights = weightsFor(position?.game)) {
  const address = String(weights);
  const loading = loaded.get(address) ?? loadHint(address);
  loaded.set(address, loading);
  loading.catch(() => loaded.delete(address));
  return (await loading)(position);
}

/**
 * A function that gives advice at once. It throws a RangeError that names the mistake in a malformed position.
 * @param {string | URL | ArrayBuffer | Uint8Array} weights a checkpoint, or its address
 * @param {{ effort?: "quick" | "normal" | "deep" }} options
 * @returns {Promise<Hint>}
 */
export async function loadHint(weights, { effort = "normal" } = {}) {
  const efforts = Object.keys(EFFORTS);
  if (efforts.length === 0)
    throw new Error("import the hint from the folder that `blockenv export-web` writes");
  if (!efforts.includes(effort)) throw new RangeError(`effort must be one of ${efforts.join(", ")}`);
  const bytes = typeof weights === "string" || weights instanceof URL ? await download(weights) : weights;
  const checkpoint = readCheckpoint(new Uint8Array(bytes));
  const { rules } = checkpoint.geometry;
  return (data) => {
    if (typeof data?.game === "string" && data.game !== rules.name) {
      throw new RangeError(`these weights are for ${rules.name}, not ${data.game}`);
    }
    const position = Position.fromJSON(rules, data);
    if (position.fullLines().length > 0)
      throw new RangeError("the board has a full line, which would have cleared");
    return advise(checkpoint, EFFORTS[effort], position);
  };
}

/** @param {unknown} game */
function weightsFor(game) {
  if (typeof game !== "string")
    throw new RangeError('name the game, as in {"game": "fit"}, or give its weights');
  return new URL(`../weights/${encodeURIComponent(game)}.safetensors`, import.meta.url);
}

/** @param {string | URL} address */
async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return response.arrayBuffer();
}
