// Hands the core its rules, networks and questions, as Python's `agents/search/planner.py` does its kernel.

import { LARGEST_SIDE } from "../engine/piece.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Rules } from "../engine/rules.js"
 * @import { Checkpoint, Network } from "./checkpoint.js"
 * @import { Core, Tables } from "./core.js"
 *
 * @typedef {{ actions: number[], length: number, points: number, rating: number, risk: number }} Plan
 * @typedef {{ plans: Plan[], followed: Plan, facts: Record<string, number>, partial: number[] }} Answer
 * @typedef {Map<string, { place: number, needs: number[] }>} Catalog each feature's place, and its groups
 */

export class Planner {
  #core;
  /** @type {Answer} */
  #answer;

  /**
   * @param {Core} core
   * @param {Checkpoint} checkpoint
   * @param {number[][]} budgets a `Budget` for each sweep
   */
  constructor(core, { rules, actor, trained, borrowed }, budgets) {
    this.#core = core;
    this.#answer = core.view("answer");
    this.tables = core.tables;
    this.stakes = trained?.stakes ?? {};
    this.untrained = borrowed;
    this.knowsRisk = trained !== null && !borrowed;
    core.write("game", { rules: rulesRecord(rules, core.tables) });
    core.run("prepare");

    const features = catalog(rules, core.view("game").geometry, core.tables);
    const last = actor.layers[actor.layers.length - 1];
    const turned = { weight: last.weight.map((each) => -each), bias: last.bias.map((each) => -each) };
    const negated = { ...actor, layers: [...actor.layers.slice(0, -1), turned] };
    const { sieve = negated, scout, risk = negated, alarms = [] } = trained ?? {};
    core.write("search", {
      networks: [sieve, scout, negated, risk].map((each) => (each ? networkRecord(each, features) : {})),
      stakes: this.stakes,
      sweeps: budgets.map(([firstShortlist, firstBeam, secondShortlist, secondBeam, finalists], index) => ({
        alarm: alarms[index - 1] ?? Infinity,
        shortlists: [firstShortlist, secondShortlist, finalists],
        beams: [firstBeam, secondBeam],
      })),
    });
  }

  /**
   * Up to `most` plans that place the whole tray, best first. With `follow`, the rest of the answer too.
   * It holds until the next question.
   * @param {Position} position
   * @param {number} most
   * @param {boolean} follow
   * @returns {Answer}
   */
  plan({ board, tray, streak, grace }, most, follow) {
    const bits = BigInt(`0b${board.slice().reverse().join("")}`);
    const state = { board: [BigInt.asUintN(64, bits), bits >> 64n], streak, grace };
    this.#core.write("question", { state, tray: tray.map(pieceRecord), most, follow });
    this.#core.write("answer", {});
    this.#core.run("plan", board.length <= 64 ? "plan_64" : "plan");
    const { plans, followed, facts, partial } = this.#answer;
    return {
      plans: plans.slice(0, most).filter(({ rating }) => rating < Infinity),
      followed,
      facts,
      partial,
    };
  }

  /**
   * The streak that plans are scored from.
   * @param {number} streak
   * @returns {number}
   */
  plannedStreak(streak) {
    this.#core.write("streak", { streak });
    this.#core.run("plan_streak");
    return this.#core.view("streak").streak;
  }
}

/**
 * What `complete_rules` starts from. How trays are dealt does not matter to a plan.
 * @param {Rules} rules
 * @param {Tables} tables
 */
function rulesRecord({ data, bag, box, streakMultiplies }, { records, region_kinds: kinds }) {
  const { fields } = records.game.layout.fields.rules[1];
  const plain = Object.entries(data).filter(([key]) => typeof fields[key]?.[1] === "string");
  return {
    ...Object.fromEntries(plain),
    streak_multiplies: streakMultiplies,
    listed_lines: data.line_points?.length ?? 0,
    line_steps: data.line_points ?? [],
    region_kinds: data.clears.length,
    clears: data.clears.map((kind) => kinds.indexOf(kind)),
    box: box ?? [],
    piece_count: bag.length,
    bag: bag.map((piece) => ({ ...pieceRecord(piece), weight: piece.weight })),
  };
}

/** @param {Piece | null} piece */
function pieceRecord(piece) {
  const picture = new Uint8Array(LARGEST_SIDE ** 2);
  for (const [row, col] of piece?.cells ?? []) picture[row * LARGEST_SIDE + col] = 1;
  return { picture };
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
function networkRecord({ features, layers }, known) {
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
  const widths = [features.length, ...layers.map(({ bias }) => bias.length)];
  return { inputs: { groups, count: features.length, indexes }, depth: layers.length, widths, parameters };
}
