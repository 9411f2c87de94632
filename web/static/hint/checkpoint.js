import { Rules } from "../engine/rules.js";
import { newAfterstate } from "./afterstate.js";
import { boardView, glanceView, moveView } from "./features/views.js";
import { Geometry } from "./geometry.js";
import { Network } from "./network.js";

/**
 * @import { View } from "./features/views.js"
 *
 * @typedef {object} Checkpoint
 * @property {Geometry} geometry
 * @property {Network} sieve decides which boards get a closer look
 * @property {Network} guide rates plans with pieces left
 * @property {Network} judge rates whole plans
 * @property {number[] | null} alarms ratings above which the search is widened; null before the search stage
 */

/**
 * Read a `.safetensors` file that `blockenv train` wrote: a header's length, the header, then the numbers.
 * @param {Uint8Array} bytes
 * @returns {Checkpoint}
 */
export function readCheckpoint(bytes) {
  try {
    const start = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
    return assemble(header, bytes.subarray(start));
  } catch (cause) {
    throw new RangeError("the weights are damaged, or are not a checkpoint of this release of blockenv", {
      cause,
    });
  }
}

/**
 * @param {Record<string, any>} header
 * @param {Uint8Array} data
 * @returns {Checkpoint}
 */
function assemble(header, data) {
  const about = JSON.parse(header.__metadata__.blockenv);
  if (about.format > 2) throw new RangeError(`format ${about.format}`);
  const ends = Object.values(header).map((entry) => entry.data_offsets?.[1] ?? 0);
  if (Math.max(...ends) !== data.length) throw new RangeError("the file is not as long as its header says");
  const geometry = new Geometry(new Rules(about.rules));

  /** @param {string} name */
  function tensor(name) {
    const [from, to] = header[name].data_offsets;
    return new Float32Array(Uint8Array.from(data.subarray(from, to)).buffer);
  }

  /** @type {(name: string, view: View, sign: 1 | -1) => Network} */
  function network(name, view, sign) {
    const inputs = header[`${name}.0.weight`].shape[1];
    if (view(geometry, newAfterstate(), []) !== inputs) throw new RangeError(`${name} reads other features`);
    const layers = [];
    for (let depth = 0; `${name}.${depth}.weight` in header; depth++) {
      layers.push({ weight: tensor(`${name}.${depth}.weight`), bias: tensor(`${name}.${depth}.bias`) });
    }
    return new Network(geometry, view, layers, sign);
  }

  const guide = network("actor", moveView, -1);
  if (!("alarms" in header)) return { geometry, sieve: guide, guide, judge: guide, alarms: null };
  const [sieve, judge] = [network("sieve", glanceView, 1), network("risk", boardView, 1)];
  return { geometry, sieve, guide, judge, alarms: [...tensor("alarms")] };
}
