import { features, MOST_INPUTS } from "./features/sheet.js";

/**
 * @import { Afterstate } from "./afterstate.js"
 * @import { View } from "./features/views.js"
 * @import { Geometry } from "./geometry.js"
 * @import { Stencil } from "./stencil.js"
 * @typedef {{ weight: Float32Array, bias: Float32Array }} Layer `weight` holds each output's row in turn
 */

const { fround } = Math;
const hidden = new Float32Array(MOST_INPUTS);
/** The inputs of the current layer that are not zero, since only those change a sum, and where they stand. */
const live = new Float32Array(MOST_INPUTS);
const liveAt = new Int32Array(MOST_INPUTS);

/** Linear layers with ReLU between them. As in Python, each unit starts from its bias and adds its inputs in order. */
export class Network {
  /**
   * @param {Geometry} geometry
   * @param {View} view
   * @param {Layer[]} layers
   * @param {1 | -1} sign -1 for a network that rates better plans higher
   */
  constructor(geometry, view, layers, sign) {
    this.geometry = geometry;
    this.view = view;
    this.layers = layers;
    this.sign = sign;
  }

  /**
   * Lower is better.
   * @param {Afterstate} afterstate
   * @param {Stencil[]} left the pieces still in the tray
   */
  rate(afterstate, left) {
    const { layers } = this;
    let inputs = this.view(this.geometry, afterstate, left);
    let values = features;
    for (let depth = 0; depth < layers.length - 1; depth++) {
      feed(layers[depth], inputs, gatherLive(values, inputs));
      values = hidden;
      inputs = layers[depth].bias.length;
    }
    const { weight, bias } = layers[layers.length - 1];
    let total = bias[0];
    for (let input = 0; input < inputs; input++)
      total = fround(total + fround(values[input] * weight[input]));
    return this.sign * total;
  }
}

/**
 * @param {Float32Array} values
 * @param {number} inputs
 */
function gatherLive(values, inputs) {
  let size = 0;
  for (let input = 0; input < inputs; input++) {
    live[size] = values[input];
    liveAt[size] = input;
    size += Number(values[input] !== 0);
  }
  return size;
}

/**
 * Fill `hidden` from `live`. Four units are summed side by side, which hides the latency of each addition.
 * @param {Layer} layer its outputs are a multiple of eight
 * @param {number} inputs
 * @param {number} size
 */
function feed({ weight, bias }, inputs, size) {
  for (let unit = 0; unit < bias.length; unit += 4) {
    let a = bias[unit],
      b = bias[unit + 1],
      c = bias[unit + 2],
      d = bias[unit + 3];
    for (let index = 0; index < size; index++) {
      const value = live[index],
        at = unit * inputs + liveAt[index];
      a = fround(a + fround(value * weight[at]));
      b = fround(b + fround(value * weight[at + inputs]));
      c = fround(c + fround(value * weight[at + 2 * inputs]));
      d = fround(d + fround(value * weight[at + 3 * inputs]));
    }
    hidden[unit] = a > 0 ? a : 0;
    hidden[unit + 1] = b > 0 ? b : 0;
    hidden[unit + 2] = c > 0 ? c : 0;
    hidden[unit + 3] = d > 0 ? d : 0;
  }
}
