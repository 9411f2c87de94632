import { cellsAt } from "../engine/piece.js";
import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { drawSteps } from "./plan-view.js";
import { Review } from "./review.js";
import { drawRisks } from "./risk-chart.js";
import { drawBoard } from "./small-board.js";
import { drawPiece } from "./tray-view.js";
import { causeOf, count, figure, percent, pieceName, placeName, sentence } from "./words.js";

/**
 * @import { Piece } from "../engine/piece.js"
 * @import { Position } from "../engine/position.js"
 * @import { Move } from "../engine/rules.js"
 * @import { Adviser } from "./adviser.js"
 * @import { PlayedGame } from "./played-game.js"
 * @import { RatedMove } from "./review.js"
 */

/**
 * Review a finished game. The work stops when the dialog closes.
 * @param {PlayedGame} played
 * @param {Adviser} adviser
 * @returns the number of moves after which the player will play on, unless the dialog is dismissed
 */
export async function showReview(played, adviser) {
  const [lastTray, moves] = [make("section"), make("section")];
  byId("review").replaceChildren(lastTray, moves);
  const answer = ask("review-dialog");
  const closing = new AbortController();
  const review = new Review(played, adviser);
  const total = played.game.actions.length;

  async function fill() {
    const bar = make("progress", { max: String(total), value: "0", "aria-label": "Moves rated" });
    const stop = make("button", { type: "button", class: "chip" }, "Stop");
    stop.addEventListener("click", () => closing.abort());
    moves.append(
      make("h3", {}, `Rating ${count(total, "move")}…`),
      make("div", { class: "working" }, bar, stop),
    );
    lastTray.append(...aboutLastTray(await review.lastTray()));
    while (!review.done && !closing.signal.aborted) {
      await review.rateNext();
      bar.setAttribute("value", String(review.rated.length));
    }
    moves.replaceChildren(...aboutMoves(review));
  }

  fill().catch((error) =>
    moves.replaceChildren(make("p", {}, sentence(`The review is not available: ${causeOf(error)}`))),
  );
  return answer.finally(() => closing.abort());
}

/** @param {Awaited<ReturnType<Review["lastTray"]>>} lastTray */
function aboutLastTray({ moves, position, rescue }) {
  const verdict = rescue
    ? "The last tray could have been placed whole, in this order."
    : "The last tray could not have been placed whole, in any order. The game was lost before it.";
  const button = rescue
    ? playOn("Play on from this tray", moves)
    : moves > 0 && playOn("Play on from the tray before", moves - 3);
  const words = make("div", {}, drawTray(position), make("p", { id: "verdict" }, verdict));
  return [make("div", { class: "pair" }, picture(position, rescue ?? []), words), button || ""];
}

/** @param {Review} review */
function aboutMoves({ rated, worst, done, hasRisks }) {
  const part = make("p", {}, `Stopped after the last ${count(rated.length, "move")}.`);
  const chart = () => [
    make("h3", {}, "Risk"),
    make("p", {}, "The chance that the game would end soon, even with the hint’s help."),
    drawRisks(rated, worst),
  ];
  return [
    ...(done ? [] : [part]),
    ...(hasRisks ? chart() : []),
    ...(worst.length === 0 && rated.length > 0 ? [make("p", {}, "The hint found no better move.")] : []),
    ...worst.map((mistake) => aboutMistake(mistake, hasRisks)),
  ];
}

/**
 * @param {RatedMove} mistake
 * @param {boolean} hasRisks
 */
function aboutMistake({ moves, position, action, risk, advice }, hasRisks) {
  /** @type {(title: string, move: Move, after: number | null) => HTMLElement} */
  const side = (title, move, after) => {
    const cost = after === 1 ? "lost the tray" : hasRisks ? `${percent(after ?? 0)} risk` : "";
    const caption = make("figcaption", {}, make("b", {}, title), ` ${cost}`);
    return make("figure", {}, picture(position, [move]), caption);
  };
  const sides = [side("Yours", position.rules.moveOf(action), risk), side("Better", advice, advice.risk)];
  return make(
    "article",
    { class: "mistake" },
    make("header", {}, make("h3", {}, `Move ${figure(moves + 1)}`), drawTray(position)),
    make("div", { class: "pair" }, ...sides),
    make("p", {}, sentence(`Better: ${advice.reason}`)),
    playOn(`Play on from move ${figure(moves + 1)}`, moves),
  );
}

/**
 * The board with some moves marked on it.
 * @param {Position} position
 * @param {Move[]} moves
 */
function picture(position, moves) {
  const pieces = moves.map(({ slot }) => /** @type {Piece} */ (position.tray[slot]));
  const steps = moves.map((move, order) => ({ ...move, cells: cellsAt(pieces[order], move) }));
  const words = moves.map((move, order) => `${pieceName(pieces[order])}, corner on ${placeName(move)}`);
  const board = drawBoard(position.toJSON().board, drawSteps(position, steps));
  return make("div", { role: "img", "aria-label": words.join("; then ") || "The board" }, board);
}

/** @param {Position} position */
function drawTray({ tray }) {
  return make("div", { class: "small-tray" }, ...tray.flatMap((piece) => (piece ? [drawPiece(piece)] : [])));
}

/** @type {(label: string, moves: number) => HTMLElement} */
const playOn = (label, moves) => make("button", { value: String(moves) }, label);
