// Reads a `.safetensors` file as Python's `agents/checkpoint.py` does: a header's length, the header, the numbers.

/**
 * @typedef {object} Network
 * @property {string[]} features
 * @property {{ weight: Float32Array, bias: Float32Array }[]} layers each weight is laid out unit by unit
 * @property {Float32Array[]} embeddings
 *
 * @typedef {object} Trained the search's networks for one goal
 * @property {Network} leafFilter
 * @property {Network | null} moveOrdering
 * @property {Network} risk
 * @property {number[]} thresholds
 * @property {Record<string, number>} costs
 *
 * @typedef {{ rules: import("../engine/rules.js").RulesData, actor: Network, trained: Trained | null, borrowed: boolean }} Checkpoint
 */

/**
 * @param {Uint8Array} bytes
 * @param {string} goal
 * @param {import("../engine/core.js").Tables} tables
 * @returns {Checkpoint}
 */
export function readCheckpoint(bytes, goal, tables) {
  let checkpoint;
  try {
    checkpoint = decode(bytes, goal, tables);
  } catch (cause) {
    const message = "the weights are damaged, or are not a checkpoint of this release of blockenv";
    throw new RangeError(message, { cause });
  }
  if (goal !== "safe" && !checkpoint.trained) {
    throw new RangeError(`these weights have no networks for the goal ${goal}; use the goal safe`);
  }
  return checkpoint;
}

/** @type {typeof readCheckpoint} */
function decode(bytes, goal, { format: newestFormat, embedding: [rows, width] }) {
  const file = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = 8 + file.getUint32(0, true);
  /** @type {Record<string, any>} */
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  const about = JSON.parse(header.__metadata__.blockenv);
  if (!(about.format >= 1 && about.format <= newestFormat)) throw new RangeError(`format ${about.format}`);
  const ends = Object.values(header).map((entry) => entry.data_offsets?.[1] ?? 0);
  if (start + Math.max(...ends) !== bytes.length)
    throw new RangeError("it is not as long as its header says");

  /** @param {string} name */
  function tensor(name) {
    const { dtype, data_offsets: offsets } = header[name];
    const { buffer } = new Uint8Array(bytes.subarray(start + offsets[0], start + offsets[1]));
    if (dtype !== "F16" && dtype !== "F32") throw new RangeError(`${name} is ${dtype}`);
    return dtype === "F32" ? new Float32Array(buffer) : Float32Array.from(new Uint16Array(buffer), fromHalf);
  }

  /** @param {string} name */
  function network(name) {
    const features = about.features[name];
    /** @type {Network["layers"]} */
    const layers = [];
    const embeddings = Object.keys(header)
      .filter((key) => key.startsWith(`${name}.embedding.`))
      .sort()
      .map(tensor);
    if (!embeddings.every((each) => each.length === rows * width && each.every(isFinite))) {
      throw new RangeError(`an embedding of ${name}`);
    }
    for (
      let inputs = features.length + width * embeddings.length;
      `${name}.${layers.length}.bias` in header;
    ) {
      const [weight, bias] = ["weight", "bias"].map((part) => tensor(`${name}.${layers.length}.${part}`));
      const isSound =
        weight.length === inputs * bias.length && [weight, bias].every((each) => each.every(isFinite));
      if (!isSound) throw new RangeError(`layer ${layers.length} of ${name}`);
      layers.push({ weight, bias });
      inputs = bias.length;
    }
    if (layers.length === 0) throw new RangeError(`${name} has no layers`);
    return { features, layers, embeddings };
  }

  const prefix = goal === "safe" ? "" : `${goal}.`;
  const has = (/** @type {string} */ name) => prefix + name in about.features;
  const {
    price = 0,
    lapse_price: streakPrice = 0,
    promise_price: valueUnit = 0,
  } = about.stakes?.[goal] ?? {};
  const trained = () => ({
    leafFilter: network(`${prefix}sieve`),
    moveOrdering: has("scout") ? network(`${prefix}scout`) : null,
    risk: network(`${prefix}risk`),
    thresholds: [...tensor(`${prefix}alarms`)],
    costs: { price, streak_price: streakPrice, value_unit: valueUnit },
  });
  return {
    rules: about.rules,
    actor: network("actor"),
    trained: has("risk") ? trained() : null,
    borrowed: Boolean(about.lenders ? about.lenders[goal] : about.borrowed_from),
  };
}

/**
 * A float16: a sign, five bits of exponent and ten of fraction.
 * @param {number} bits
 */
function fromHalf(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}
