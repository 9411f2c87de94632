import { dailyBoardNumber, parseBoardNumber, randomBoardNumber } from "./board-numbers.js";
import { byId } from "./elements.js";
import { causeOf, count, figure } from "./words.js";

/** @import { Match } from "./match.js" */

/**
 * Open a dialog, closing any other. Resolves to the `value` of the button that closed it, or to "".
 * @param {string} id
 * @returns {Promise<string>}
 */
export function ask(id) {
  closeDialogs();
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(dialog.returnValue);
  });
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close("");
}

/**
 * Offer a new board, the daily board or a typed number.
 * @param {Match} match
 * @returns {Promise<number | null>}
 */
export async function askForBoard({ game, inProgress }) {
  const field = /** @type {HTMLInputElement} */ (byId("typed-number"));
  field.value = byId("typed-error").textContent = byId("boards-status").textContent = "";
  field.ariaInvalid = "false";
  byId("boards-now").textContent = inProgress
    ? `Starting another board ends your game on board ${game.boardNumber}.`
    : "The same number always deals the same game.";
  byId("typed-form").onsubmit = (event) => {
    try {
      parseBoardNumber(field.value);
    } catch (error) {
      event.preventDefault();
      field.ariaInvalid = "true";
      byId("typed-error").textContent = `Try again: ${causeOf(error)}.`;
    }
  };
  const choice = await ask("boards-dialog");
  if (choice === "new") return randomBoardNumber();
  if (choice === "again") return game.boardNumber;
  if (choice === "") return null;
  const number = choice === "daily" ? dailyBoardNumber() : parseBoardNumber(field.value);
  // Asking for the board that is being played goes on with it. Only "Start over" throws its moves away.
  return inProgress && number === game.boardNumber ? null : number;
}

/**
 * @param {Match} match
 * @param {number} boardNumber
 */
export async function askToDiscard({ game }, boardNumber) {
  byId("discard-title").textContent = `Open board ${boardNumber}?`;
  byId("discard-text").textContent =
    `That ends your game on board ${game.boardNumber}, where you have ${count(game.score, "point")}.`;
  return (await ask("discard-dialog")) === "discard";
}

/**
 * The end screen.
 * @param {Match} match
 * @returns {Promise<number | null>} the board to play next
 */
export async function showResult({ game, hints, best }) {
  const { score, boardNumber, rules } = game;
  byId("end-board").textContent = `${rules.title} · board ${boardNumber}`;
  byId("end-score").textContent = figure(score);
  byId("end-par").textContent = againstPar(score, rules.par);
  byId("end-par").classList.toggle("reached", rules.par !== null && score >= rules.par);
  byId("end-moves").textContent = figure(game.actions.length);
  byId("end-hints").textContent = figure(hints);
  byId("end-best").textContent = figure(best);
  byId("end-status").textContent = "";
  const choice = await ask("end-dialog");
  if (choice === "again") return boardNumber;
  return choice === "new" ? randomBoardNumber() : null;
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
