// Review: going through a finished game with the hint, to find its worst moves.

import { Game } from "../engine/game.js";
import { cellsAt, pieceOf } from "../engine/piece.js";
import { drawBoard, drawSteps, drawTray } from "./diagrams.js";
import { ask } from "./dialogs.js";
import { byId, make, shape } from "./elements.js";
import { causeOf, count, figure, percent, pieceName, placeName, sentence } from "./words.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Move } from "../engine/rules.js"
 * @import { Advice, Goal, Judgement } from "../hint/api.d.ts"
 * @import { Adviser } from "./adviser.js"
 * @import { PlayedGame } from "./played-game.js"
 *
 * @typedef {{ moves: number, position: Position }} Turn a position, and how many moves came before it
 * @typedef {Turn & Judgement & { action: number }} RatedMove
 */

const MISTAKES_SHOWN = 3;
/** An untrained hint cannot tell danger from taste, so it judges only the trays of this many last moves. */
const UNTRAINED_MOVES = 9;
/** Where pieces come one by one, the player is offered to go back this many moves. */
const MOVES_BACK = 5;

/**
 * Review a finished game. The work stops when the dialog closes.
 * @param {PlayedGame} played
 * @param {Adviser} adviser
 * @param {Goal} goal
 * @returns the number of moves after which the player will play on, then any "hint" or "plan" to show there
 */
export async function showReview({ game, listing }, adviser, goal) {
  const [ending, mistakes] = [make("section"), make("section")];
  byId("review").replaceChildren(ending, mistakes);
  const answer = ask("review-dialog");
  const turns = turnsOf(game);
  const deals = turns.filter(({ position }) => position.tray.every(Boolean));
  const earlier = deals.filter(({ moves }) => moves <= game.actions.length - UNTRAINED_MOVES);
  const first = (listing.borrowed_from && earlier.at(-1)?.moves) || 0;
  const total = game.actions.length - first;
  let stopped = false;

  async function fill() {
    const bar = make("progress", { max: String(total), value: "0", "aria-label": "Moves rated" });
    const stop = make("button", { type: "button", class: "chip" }, "Stop");
    stop.addEventListener("click", () => (stopped = true));
    mistakes.append(
      make("h3", {}, `Rating ${count(total, "move")}…`),
      make("div", { class: "working" }, bar, stop),
    );
    const [last, before] = deals.slice(-2).reverse();
    if (game.rules.refills || game.rules.traySize === 1) ending.append(...aboutLastPieces(last));
    else
      ending.append(
        ...aboutLastTray(last, before, await adviser.advise(listing.weights, last.position, goal)),
      );
    /** @type {RatedMove[]} */
    const rated = [];
    // The last move comes first, so a review that is stopped early still explains the end.
    for (const turn of turns.slice(first, -1).reverse()) {
      if (stopped) break;
      const action = game.actions[turn.moves];
      rated.push({ ...turn, action, ...(await adviser.judge(listing.weights, turn.position, goal, action)) });
      bar.setAttribute("value", String(rated.length));
    }
    const part =
      rated.length < total && make("p", {}, `Stopped after the last ${count(rated.length, "move")}.`);
    mistakes.replaceChildren(part || "", ...(rated.length > 0 ? aboutMoves(rated, goal) : []));
  }

  fill().catch((error) => mistakes.replaceChildren(make("p", {}, causeOf(error))));
  return answer.finally(() => (stopped = true));
}

/**
 * Return the position before each move of a game, and at its end.
 * @param {Game} game
 * @returns {Turn[]}
 */
function turnsOf({ rules, boardNumber, actions }) {
  const game = new Game(rules, boardNumber);
  const positions = [game.position];
  for (const action of actions) {
    game.play(rules.moveOf(action));
    positions.push(game.position);
  }
  return positions.map((position, moves) => ({ position, moves }));
}

/**
 * @param {Turn} last where the last tray was dealt
 * @param {Turn | undefined} before where the one before it was
 * @param {Advice | null} advice for the last tray
 */
function aboutLastTray({ moves, position }, before, advice) {
  const rescue = advice?.whole ? advice.plan : null;
  const verdict = rescue
    ? "The last tray could have been placed whole, in this order."
    : "The last tray could not have been placed whole, in any order. The game was lost before it.";
  const button = rescue
    ? playOn("Play on from this tray", moves, "plan")
    : before && playOn("Play on from the tray before", before.moves, "plan");
  return [withVerdict(position, rescue ?? [], verdict), button ?? ""];
}

/** @param {Turn} end of a game whose pieces come one by one */
function aboutLastPieces({ moves, position }) {
  const back = Math.min(moves, MOVES_BACK);
  const verdict =
    position.tray.length > 1 ? "None of the tray’s pieces had room." : "The last piece had no room.";
  const button = back > 0 ? playOn(`Play on from ${count(back, "move")} before`, moves - back, "hint") : "";
  return [withVerdict(position, [], verdict), button];
}

/** @type {(position: Position, moves: Move[], verdict: string) => HTMLElement} */
function withVerdict(position, moves, verdict) {
  const words = make("div", {}, drawTray(position), make("p", { id: "verdict" }, verdict));
  return make("div", { class: "pair" }, picture(position, moves), words);
}

/**
 * @param {RatedMove[]} rated the last move first
 * @param {Goal} goal
 */
function aboutMoves(rated, goal) {
  const trained = rated.every(({ advice }) => advice.risk !== null && !advice.untrained);
  const worst = rated
    .filter(({ loss, lost_tray }) => lost_tray || loss > 0)
    .sort((a, b) => Number(b.lost_tray) - Number(a.lost_tray) || b.loss - a.loss || a.moves - b.moves)
    .slice(0, MISTAKES_SHOWN);
  const meaning = rated[0].position.rules.refills
    ? "The chance that soon the pieces in view could not all be placed. The game may outlast that."
    : "The chance that the game would end soon, even with the hint’s help.";
  const chart = () => [make("h3", {}, "Risk"), make("p", {}, meaning), drawRisks(rated, worst)];
  const chosen = trained
    ? `These moves ${goal === "safe" ? "added the most risk" : "cost the most points"}.`
    : `The hint is untrained for these rules, so it gives no figures. Of your last ${count(rated.length, "move")}, these are the ones that it rates furthest below its own.`;
  return [
    ...(trained ? chart() : []),
    make("h3", {}, `Judged for ${goal === "safe" ? "Safe" : "Points"}`),
    make("p", {}, worst.length > 0 ? chosen : "The hint found no better move."),
    ...worst.map((mistake) => aboutMistake(mistake, trained)),
  ];
}

/**
 * @param {RatedMove} mistake
 * @param {boolean} trained
 */
function aboutMistake({ moves, position, action, risk, loss, lost_tray, advice }, trained) {
  /** @type {(title: string, move: Move, caption: string) => HTMLElement} */
  const side = (title, move, caption) =>
    make(
      "figure",
      {},
      picture(position, [move]),
      make("figcaption", {}, make("b", {}, title), ` ${caption}`),
    );
  const [yours, better] = !trained
    ? ["", ""]
    : advice.goal === "safe"
      ? [risk, advice.risk].map((each) => `${percent(each ?? 0)} risk`)
      : [`cost about ${count(Number(loss.toPrecision(2)), "point")}`, ""];
  const lost = position.rules.refills ? "lost the game" : "lost the tray";
  const sides = [
    side("Yours", position.rules.moveOf(action), lost_tray ? lost : yours),
    side("Better", advice, better),
  ];
  return make(
    "article",
    { class: "mistake" },
    make("header", {}, make("h3", {}, `Move ${figure(moves + 1)}`), drawTray(position)),
    make("div", { class: "pair" }, ...sides),
    make("p", {}, sentence(`Better: ${advice.reason}`)),
    playOn(`Play on from move ${figure(moves + 1)}`, moves, "hint"),
  );
}

/**
 * Return a drawing of the board with some moves marked on it.
 * @param {Position} position
 * @param {Move[]} moves
 */
function picture(position, moves) {
  const pieces = moves.map(({ slot }) => /** @type {Piece} */ (position.tray[slot]));
  const steps = moves.map((move, order) => ({ ...move, cells: cellsAt(pieces[order], move) }));
  const words = steps.map((step) => `${pieceName(pieceOf(step.cells))}, corner on ${placeName(step)}`);
  const board = drawBoard(position.toJSON().board, drawSteps(steps));
  return make("div", { role: "img", "aria-label": words.join("; then ") || "The board" }, board);
}

/** @type {(label: string, moves: number, show: "hint" | "plan") => HTMLElement} */
const playOn = (label, moves, show) => make("button", { value: `${moves} ${show}` }, label);

const [WIDTH, HEIGHT] = [300, 112];
const [LEFT, RIGHT, TOP, BOTTOM] = [42, 292, 8, 92];
/** The scale is logarithmic, from this risk up to 1. */
const LOWEST = 1e-4;

/**
 * Return a chart of the risk after each move, with a dot on each of the worst.
 * @param {RatedMove[]} rated the last move first
 * @param {RatedMove[]} worst
 */
function drawRisks(rated, worst) {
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
