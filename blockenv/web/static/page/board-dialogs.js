import { dailyBoardNumber, parseBoardNumber, randomBoardNumber } from "./board-numbers.js";
import { ask } from "./dialogs.js";
import { byId } from "./elements.js";
import { offerSharing } from "./sharing.js";
import { boardName, causeOf, count } from "./words.js";

/** @import { PlayedGame } from "./played-game.js" */

/**
 * Offer a new board, the daily board, a typed number or the past games.
 * @param {PlayedGame} played
 * @param {boolean} byKey if so, the focus starts in the field. On a phone that would bring up the keyboard
 * @returns {Promise<number | "past" | null>}
 */
export async function askForBoard(played, byKey) {
  const { game, inProgress } = played;
  const field = /** @type {HTMLInputElement} */ (byId("typed-number"));
  field.value = byId("typed-error").textContent = "";
  field.ariaInvalid = "false";
  byId("boards-now").textContent = inProgress
    ? `Starting another board ends your game on ${boardName(game.boardNumber)}.`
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
  // Digits go to the field wherever the focus is, so the Enter after them cannot press a button.
  byId("boards-dialog").onkeydown = ({ key }) => void (/^[\d#]$/.test(key) && field.focus());
  offerSharing("boards", played);
  const answer = ask("boards-dialog");
  if (byKey) field.focus();
  const choice = await answer;
  if (choice === "new") return randomBoardNumber();
  if (choice === "again") return game.boardNumber;
  if (choice === "past") return choice;
  if (!choice) return null;
  const number = choice === "daily" ? dailyBoardNumber() : parseBoardNumber(field.value);
  // Asking for the board that is being played goes on with it. Only "Start over" throws its moves away.
  return inProgress && number === game.boardNumber ? null : number;
}

/**
 * Whether the player will leave this game for another.
 * @param {PlayedGame} played
 * @param {number} boardNumber of the other
 */
export function askToLeave({ game }, boardNumber) {
  const [board, points] = [boardName(game.boardNumber), count(game.score, "point")];
  const text = game.over
    ? `Your finished game on ${board}, with ${points}, will be in Past games.`
    : `That ends your game on ${board}, where you have ${points}.`;
  return askToDiscard(
    `Open ${boardName(boardNumber)}?`,
    text,
    game.over ? "Not now" : "Keep playing",
    "Open it",
  );
}

/**
 * Whether the player will give up the best score that this game has set.
 * @param {PlayedGame} played
 * @param {"Undo" | "Auto"} aid
 */
export function askToUse({ game }, aid) {
  const text = `This game’s ${count(game.score, "point")} are your best. A game that uses ${aid} sets no best score.`;
  return askToDiscard(`Use ${aid}?`, text, "Keep playing", `Use ${aid}`);
}

/** @param {[title: string, text: string, no: string, yes: string]} words */
async function askToDiscard(...words) {
  ["title", "text", "no", "yes"].forEach(
    (part, index) => (byId(`discard-${part}`).textContent = words[index]),
  );
  return (await ask("discard-dialog")) === "discard";
}
