import { ask } from "./dialogs.js";
import { byId } from "./elements.js";
import { offerSharing } from "./sharing.js";
import { boardName, figure } from "./words.js";

/** How long an end screen that opens by itself ignores taps, which were meant for the game. */
const SETTLE_MS = 1000;

let settling = 0;

/**
 * The end screen.
 * @param {import("./played-game.js").PlayedGame} played
 * @param {number} best
 * @param {boolean} unasked whether it opens by itself
 * @returns "new", "again" or "review", unless it is dismissed
 */
export function showResult(played, best, unasked) {
  const { game, hints, aids } = played;
  const { score, boardNumber, rules } = game;
  byId("end-board").textContent = `${rules.title} · ${boardName(boardNumber)}`;
  byId("end-score").textContent = figure(score);
  byId("end-score").style.setProperty("--letters", String(figure(score).length));
  byId("end-par").textContent = againstPar(score, rules.par);
  byId("end-par").classList.toggle("reached", rules.par !== null && score >= rules.par);
  byId("end-aids").textContent =
    aids.length > 0 ? `Used ${aids.join(" and ")}, so it sets no best score.` : "";
  byId("end-moves").textContent = figure(game.actions.length);
  byId("end-hints").textContent = figure(hints);
  byId("end-best").textContent = figure(best);
  offerSharing("end", played);
  const { classList } = byId("end-dialog");
  classList.toggle("settling", unasked);
  clearTimeout(settling);
  settling = setTimeout(() => classList.remove("settling"), SETTLE_MS);
  return ask("end-dialog");
}

/**
 * @param {number} score
 * @param {number | null} par
 */
function againstPar(score, par) {
  if (par === null) return "points";
  if (score === par) return `Exactly par (${figure(par)})`;
  return `${figure(Math.abs(score - par))} ${score > par ? "above" : "short of"} par (${figure(par)})`;
}
