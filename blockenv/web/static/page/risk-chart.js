import { shape } from "./elements.js";
import { figure, percent } from "./words.js";

/** @import { RatedMove } from "./review.js" */

const [WIDTH, HEIGHT] = [300, 112];
const [LEFT, RIGHT, TOP, BOTTOM] = [42, 292, 8, 92];
/** The scale is logarithmic, from this risk up to 1. */
const LOWEST = 1e-4;

/**
 * The risk after each move, with a dot on each of the worst.
 * @param {RatedMove[]} rated the last move first
 * @param {RatedMove[]} worst
 */
export function drawRisks(rated, worst) {
  const [first, last] = [rated[rated.length - 1].moves, rated[0].moves];
  const xOf = (/** @type {number} */ moves) =>
    LEFT + ((RIGHT - LEFT) * (moves - first)) / (last - first || 1);
  const yOf = (/** @type {number | null} */ risk) =>
    TOP + ((BOTTOM - TOP) * Math.log(Math.max(risk ?? 0, LOWEST))) / Math.log(LOWEST);

  // A long game has many moves to a pixel. The riskiest stands for them.
  /** @type {Map<number, number>} */
  const peaks = new Map();
  for (const { moves, risk } of rated) {
    const x = Math.round(xOf(moves));
    peaks.set(x, Math.min(peaks.get(x) ?? BOTTOM, yOf(risk)));
  }
  const levels = [1, 0.01, LOWEST].flatMap((risk) => [
    shape("line", { x1: LEFT, x2: RIGHT, y1: yOf(risk), y2: yOf(risk) }),
    shape("text", { x: LEFT - 5, y: yOf(risk) + 3.5, "text-anchor": "end" }, percent(risk)),
  ]);
  const label = `Risk after each move, from ${percent(rated[rated.length - 1].risk ?? 0)} at move ${first + 1}`;
  return shape(
    "svg",
    { id: "risks", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    ...levels,
    shape("text", { x: LEFT, y: HEIGHT - 4 }, `Move ${figure(first + 1)}`),
    shape("text", { x: RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, figure(last + 1)),
    shape("polyline", { points: [...peaks].join(" ") }),
    ...worst.map(({ moves, risk }) => shape("circle", { cx: xOf(moves), cy: yOf(risk), r: 4 })),
  );
}
