// Finding weights, and making them into a function that checks a position and advises on it.

import { Core } from "../engine/core.js";
import { download } from "../engine/files.js";
import { Position } from "../engine/position.js";
import { readKeys } from "../engine/reading.js";
import { Rules } from "../engine/rules.js";
import { advise, judge, rate } from "./advice.js";
import { readCheckpoint } from "./checkpoint.js";
import { WEIGHTS } from "./games.js";
import { setUpSearch } from "./planner.js";

/** @import * as api from "./api.d.ts" */

/** Not written in the `new URL`, where a bundler would try to follow it. */
const HERE = import.meta.url;

/** @type {Map<string, Promise<api.Hint>>} */
const loaded = new Map();

/**
 * What `loadHint` gives, kept for the next time.
 * @param {api.Position} position
 * @param {string | URL} [weights]
 * @param {api.Options} [options]
 */
export function hintFor(position, weights, options = {}) {
  const given = readKeys(position);
  const address = String(weights ?? weightsFor(given.game));
  const { effort = "normal", goal = given.goal ?? "safe" } = options;
  const key = JSON.stringify([address, effort, goal]);
  const loading = loaded.get(key) ?? loadHint(address, { effort, goal });
  loaded.set(key, loading);
  loading.catch(() => loaded.delete(key));
  return loading;
}

/** @type {typeof api.loadHint} */
export async function loadHint(weights, { effort = "normal", goal = "safe" } = {}) {
  const isAddress = typeof weights === "string" || weights instanceof URL;
  const address = isAddress ? String(WEIGHTS.get(String(weights)) ?? weights) : "";
  const [core, bytes] = await Promise.all([
    Core.start(),
    isAddress ? download(address) : new Uint8Array(weights),
  ]);
  const { tables } = core;
  const efforts = chosen("goal", goal, tables.efforts);
  const checkpoint = readCheckpoint(bytes, goal, tables.format);
  const rules = new Rules(checkpoint.rules, core);
  const budgets = checkpoint.trained?.moveOrdering ? efforts : tables.unordered_efforts;
  setUpSearch(rules, checkpoint, goal, chosen("effort", effort, budgets), tables.expectimax_efforts[effort]);
  const about = { goal, untrained: checkpoint.borrowed };

  /** @param {api.Position} data */
  function checked(data) {
    const { game, goal: asked = goal } = readKeys(data);
    if (asked !== goal) throw new RangeError(`the position's goal is ${asked}, but this hint's is ${goal}`);
    // An export may offer a checkpoint's game under another name.
    if (typeof game === "string" && game !== rules.name && WEIGHTS.get(game)?.href !== address) {
      throw new RangeError(`these weights are for ${rules.name}, not ${game}`);
    }
    const position = Position.fromJSON(rules, data);
    if (position.fullLines().length > 0)
      throw new RangeError("the board has a full line, which would have cleared");
    return position;
  }

  return Object.assign((/** @type {api.Position} */ data) => advise(checked(data), about), {
    /** @type {api.Hint["after"]} */
    after: (data, action) => rate(checked(data), action),
    /** @type {api.Hint["judge"]} */
    judge: (data, action) => judge(checked(data), action, about),
  });
}

/**
 * @param {string} what
 * @param {string} name
 * @param {Record<string, any>} table
 */
function chosen(what, name, table) {
  const names = Object.keys(table);
  if (!names.includes(name)) throw new RangeError(`${what} must be one of ${names.join(", ")}`);
  return table[name];
}

/** @param {api.Position["game"]} game */
function weightsFor(game) {
  const name = typeof game === "object" ? game?.name : game;
  if (name === undefined && WEIGHTS.size === 1) return [...WEIGHTS.values()][0];
  if (typeof name !== "string")
    throw new RangeError('name the game, as in {"game": "fit"}, or give its weights');
  return WEIGHTS.get(name) ?? new URL(`../weights/${encodeURIComponent(name)}.safetensors`, HERE);
}
