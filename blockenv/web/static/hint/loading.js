// Finding weights, and making them into a function that checks a position and advises on it.

import { Position } from "../engine/position.js";
import { advise, rate } from "./advice.js";
import { readCheckpoint } from "./checkpoint.js";
import { compiledCore, Core } from "./core.js";
import { download } from "./files.js";
import { WEIGHTS } from "./games.js";
import { Planner } from "./planner.js";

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
  const address = String(weights ?? weightsFor(position?.game));
  const key = JSON.stringify([address, options.effort ?? "normal", options.goal ?? "safe"]);
  const loading = loaded.get(key) ?? loadHint(address, options);
  loaded.set(key, loading);
  loading.catch(() => loaded.delete(key));
  return loading;
}

/** @type {typeof api.loadHint} */
export async function loadHint(weights, { effort = "normal", goal = "safe" } = {}) {
  const isAddress = typeof weights === "string" || weights instanceof URL;
  const address = isAddress ? String(WEIGHTS.get(String(weights)) ?? weights) : "";
  const [compiled, bytes] = await Promise.all([
    compiledCore(),
    isAddress ? download(address) : new Uint8Array(weights),
  ]);
  const efforts = chosen("goal", goal, compiled.tables.efforts);
  const checkpoint = readCheckpoint(bytes, goal, compiled.tables.format);
  const budgets = chosen(
    "effort",
    effort,
    checkpoint.trained?.scout ? efforts : compiled.tables.unscouted_efforts,
  );
  const planner = new Planner(await Core.start(compiled), checkpoint, budgets);
  const { rules } = checkpoint;

  /** @param {api.Position} data */
  function checked(data) {
    // An export may offer a checkpoint's game under another name.
    const game = data?.game;
    if (typeof game === "string" && game !== rules.name && WEIGHTS.get(game)?.href !== address) {
      throw new RangeError(`these weights are for ${rules.name}, not ${game}`);
    }
    const position = Position.fromJSON(rules, data);
    if (position.fullLines().length > 0)
      throw new RangeError("the board has a full line, which would have cleared");
    return position;
  }

  return Object.assign((/** @type {api.Position} */ data) => advise(planner, checked(data), goal), {
    /** @type {api.Hint["after"]} */
    after(data, action) {
      if (!Number.isInteger(action)) throw new RangeError("a move to rate is given by its action number");
      return rate(planner, checked(data), rules.moveOf(action));
    },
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
