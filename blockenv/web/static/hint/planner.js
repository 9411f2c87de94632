// Writes a checkpoint's networks into the core's `search` record, as Python's `Planner` does.

/**
 * @import { Tables } from "../engine/core.js"
 * @import { Rules } from "../engine/rules.js"
 * @import { Checkpoint, Network } from "./checkpoint.js"
 *
 * @typedef {Map<string, { place: number, needs: number[] }>} Catalog each feature's place, and its groups
 */

/**
 * @param {Rules} rules
 * @param {Checkpoint} checkpoint
 * @param {string} goal
 * @param {number[][]} budgets Python's `Budget` for each sweep
 * @param {[number, number, number, number[]]} expectimax Python's `Expectimax`
 */
export function setUpSearch(
  rules,
  { actor, trained, borrowed },
  goal,
  budgets,
  [threshold, candidates, draws, budget],
) {
  const { core } = rules;
  const features = catalog(rules, core.view("game").geometry, core.tables);
  const last = actor.layers[actor.layers.length - 1];
  const turned = { weight: last.weight.map((each) => -each), bias: last.bias.map((each) => -each) };
  const negated = { ...actor, layers: [...actor.layers.slice(0, -1), turned] };
  const { leafFilter = negated, moveOrdering, risk = negated, thresholds = [], costs = {} } = trained ?? {};
  const networks = [leafFilter, moveOrdering, negated, risk];
  core.write("search", {
    networks: networks.map((each) => (each ? networkRecord(each, features) : {})),
    costs,
    sweeps: budgets.map((widths, index) => ({ threshold: thresholds[index - 1] ?? Infinity, widths })),
    expectimax: { threshold, candidates, draws, sweeps: [{ widths: budget, is_rough: 1 }] },
    sweep_count: budgets.length,
    goal: Object.keys(core.tables.efforts).indexOf(goal),
    has_risk: trained !== null && !borrowed,
  });
}

/**
 * @param {Rules} rules
 * @param {{ shape: number[], shape_count: number }} geometry
 * @param {Tables} tables
 * @returns {Catalog}
 */
function catalog({ bag }, { shape, shape_count: length }, { groups, large_shapes: large }) {
  const pictures = Array.from({ length }, (_, rank) => bag[shape.indexOf(rank)].picture);
  /** @type {(names: string[], shapes: string[]) => string[]} */
  const forEach = (names, shapes) => shapes.flatMap((picture) => names.map((name) => `${name} ${picture}`));
  const largest = Array.from({ length: large }, (_, rank) => pictures[rank]);
  /** @type {Catalog} */
  const found = new Map();
  for (const { start, needs, features, each_large_shape: eachLarge, each_shape: each } of groups) {
    const names = [...features, ...forEach(eachLarge, largest), ...forEach(each, pictures)];
    names.forEach((name, index) => found.set(name, { place: start + index, needs }));
  }
  return found;
}

/**
 * @param {Network} network
 * @param {Catalog} known
 */
function networkRecord({ features, layers, embeddings }, known) {
  let groups = 0n;
  const indexes = features.map((name) => {
    const feature = known.get(name);
    if (!feature) throw new RangeError(`this release has no feature “${name}”; export with a newer blockenv`);
    for (const group of feature.needs) groups |= 1n << BigInt(group);
    return feature.place;
  });
  const parameters = [];
  for (const { weight, bias } of layers) {
    const inputs = weight.length / bias.length;
    parameters.push(...bias);
    for (let input = 0; input < inputs; input++) {
      for (let unit = 0; unit < bias.length; unit++) parameters.push(weight[unit * inputs + input]);
    }
  }
  const widths = [layers[0].weight.length / layers[0].bias.length, ...layers.map(({ bias }) => bias.length)];
  const inputs = { groups, count: features.length, indexes };
  return { inputs, depth: layers.length, widths, parameters, embeddings };
}
