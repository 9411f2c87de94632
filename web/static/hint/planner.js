// The search for the best way to place a whole tray, as in Python's `agents/planner.py`.
//
// There is a beam for each set of slots that may be left. To fill one, every plan that has one more piece left is
// extended by each place of that piece. The sieve cuts these to a shortlist of distinct boards; the guide, or the
// judge once the tray is empty, picks the beam from it.

import { forEachPlace, newAfterstate } from "./afterstate.js";
import { Ranking } from "./ranking.js";
import { count } from "./rows.js";

/**
 * @import { Afterstate } from "./afterstate.js"
 * @import { Checkpoint } from "./checkpoint.js"
 * @import { Budget } from "./efforts.js"
 * @import { Plan } from "./ranking.js"
 * @import { Stencil } from "./stencil.js"
 */

const after = newAfterstate();

/**
 * Up to `most` plans that place the whole tray, best first. A later sweep runs only if the best so far is above its alarm.
 * @param {Checkpoint} checkpoint
 * @param {Budget[]} budgets
 * @param {Afterstate} start
 * @param {(Stencil | null)[]} tray
 * @param {number} most
 */
export function planTray(checkpoint, budgets, start, tray, most) {
  const best = new Ranking(most);
  const alarms = [Infinity, ...(checkpoint.alarms ?? [Infinity, Infinity])];
  budgets.forEach((widths, order) => {
    if (best.plans.length === 0 || best.plans[0].rating > alarms[order])
      sweep(checkpoint, widths, start, tray, best);
  });
  return best.plans;
}

/**
 * Fill every beam, those with more pieces left first. Whole plans join those of earlier sweeps in `best`.
 * @param {Checkpoint} checkpoint
 * @param {Budget} widths
 * @param {Afterstate} start
 * @param {(Stencil | null)[]} tray
 * @param {Ranking} best
 */
function sweep(checkpoint, widths, start, tray, best) {
  const held = tray.reduce((slots, stencil, slot) => slots | (stencil ? 1 << slot : 0), 0);
  /** @type {Plan[][]} indexed by a bit for each slot that is left */
  const beams = [];
  beams[held] = [{ ...start, rating: 0, actions: [] }];
  for (let slots = held - 1; slots >= 0; slots--) {
    if (slots & ~held) continue;
    const depth = count(held ^ slots) - 1;
    const left = tray.flatMap((stencil, slot) => (stencil && (slots >> slot) & 1 ? [stencil] : []));
    const shortlist = new Ranking(widths.shortlists[slots ? depth : 2]);
    tray.forEach((stencil, slot) => {
      if (!stencil || (slots >> slot) & 1) return;
      // If an earlier slot still holds the same piece, playing this one first is redundant.
      if (
        tray.some((twin, other) => other < slot && (slots >> other) & 1 && twin?.picture === stencil.picture)
      )
        return;
      for (const parent of beams[slots | (1 << slot)])
        extend(checkpoint, parent, slot, stencil, left, shortlist);
    });
    const beam = slots ? new Ranking(widths.beams[depth]) : best;
    const network = slots ? checkpoint.guide : checkpoint.judge;
    for (const plan of shortlist.plans) beam.offer(network.rate(plan, left), plan, plan.actions);
    beams[slots] = beam.plans;
  }
}

/**
 * Offer the shortlist each place of one piece after a plan. Dropping dead ends here lets any beam find a whole plan.
 * @param {Checkpoint} checkpoint
 * @param {Plan} parent
 * @param {number} slot
 * @param {Stencil} stencil
 * @param {Stencil[]} left
 * @param {Ranking} shortlist
 */
function extend({ geometry, sieve }, parent, slot, stencil, left, shortlist) {
  const actions = [...parent.actions, 0];
  forEachPlace(geometry, parent, stencil, after, (cell) => {
    if (left.length === 1 && left[0].countPlaces(after.empty) === 0) return;
    actions[actions.length - 1] = slot * geometry.size * geometry.size + cell;
    shortlist.offer(sieve.rate(after, left), after, actions);
  });
}

/**
 * For a tray that cannot be placed whole, the one or two moves that score most; none if no move is legal.
 * @param {Checkpoint} checkpoint
 * @param {Afterstate} start
 * @param {(Stencil | null)[]} tray
 */
export function richestPartialPlan({ geometry }, start, tray) {
  const cells = geometry.size ** 2;
  let richest = { points: 0, actions: /** @type {number[]} */ ([]) };
  /** @type {(before: Afterstate, held: (Stencil | null)[], actions: number[]) => void} */
  function explore(before, held, actions) {
    if (before.points > richest.points) richest = { points: before.points, actions };
    const next = newAfterstate();
    held.forEach((stencil, slot) => {
      const rest = held.map((other, index) => (index === slot ? null : other));
      if (stencil)
        forEachPlace(geometry, before, stencil, next, (cell) =>
          explore(next, rest, [...actions, slot * cells + cell]),
        );
    });
  }
  explore(start, tray, []);
  return richest;
}
