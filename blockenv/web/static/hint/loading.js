// Finding weights, and making them into a function that checks a position and advises on it.

import { Core } from "../engine/core.js";
import { download, fromBase85, unpackWeights } from "../engine/files.js";
import { Position } from "../engine/position.js";
import { readKeys } from "../engine/reading.js";
import { Rules } from "../engine/rules.js";
import { advise, judge, rate } from "./advice.js";
import { readCheckpoint } from "./checkpoint.js";
import { WEIGHTS } from "./games.js";
import { setUpSearch } from "./planner.js";

/** @import * as api from "./api.d.ts" */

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
  const source = String(weights ?? exportedName(given.game));
  const { effort = "normal", goal = given.goal ?? "safe" } = options;
  const key = JSON.stringify([source, effort, goal]);
  const loading = loaded.get(key) ?? loadHint(source, { effort, goal });
  loaded.set(key, loading);
  loading.catch(() => loaded.delete(key));
  return loading;
}

/** @type {typeof api.loadHint} */
export async function loadHint(weights, { effort = "normal", goal = "safe" } = {}) {
  const core = await Core.start();
  const { tables } = core;
  const efforts = chosen("goal", goal, tables.efforts);
  const checkpoint = readCheckpoint(await bytesOf(weights), goal, tables);
  const rules = new Rules(checkpoint.rules, core);
  const budgets = checkpoint.trained?.moveOrdering ? efforts : tables.unordered_efforts;
  const expectimax = tables.expectimax_efforts[rules.refills ? "refill" : goal][effort];
  setUpSearch(rules, checkpoint, goal, chosen("effort", effort, budgets), expectimax);
  const about = { goal, untrained: checkpoint.borrowed };

  /** @param {api.Position} data */
  function checked(data) {
    const { game, goal: asked = goal } = readKeys(data);
    if (asked !== goal) throw new RangeError(`the position's goal is ${asked}, but this hint's is ${goal}`);
    if (typeof game === "string" && game !== rules.name) {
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
function exportedName(game) {
  const name = typeof game === "object" ? game?.name : game;
  const names = [...WEIGHTS.keys()];
  if (name === undefined && names.length === 1) return names[0];
  if (name !== undefined && names.includes(name)) return name;
  const problem = name === undefined ? "name the game" : `this export has no game ${name}: name another`;
  throw new RangeError(`${problem}, as in ${JSON.stringify({ game: names[0] })}, or give its weights`);
}

/** @param {Parameters<typeof api.loadHint>[0]} weights */
async function bytesOf(weights) {
  // Not `instanceof URL`, since under jsdom there are two such classes.
  const isAddress = typeof weights === "string" || "href" in Object(weights);
  if (!isAddress) return new Uint8Array(/** @type {ArrayBuffer} */ (weights));
  const importWeights = WEIGHTS.get(String(weights));
  if (!importWeights) return download(String(weights));
  return unpackWeights(fromBase85((await importWeights()).default));
}
