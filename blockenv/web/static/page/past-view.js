import { ask } from "./dialogs.js";
import { byId, make } from "./elements.js";
import { drawBoard } from "./small-board.js";
import { boardName, capitalized, count } from "./words.js";

/** @import { PastGame } from "./past-games.js" */

/**
 * List the past games.
 * @param {PastGame[]} games
 * @returns the save of the one that the player picks, if any
 */
export async function pickPastGame(games) {
  byId("past-note").textContent =
    games.length > 0 ? "Open one to review it or download it." : "Your last 20 finished games will be here.";
  byId("past-list").replaceChildren(...games.map(row));
  const choice = await ask("past-dialog");
  return choice ? games[Number(choice)].save : null;
}

/**
 * @param {PastGame} game
 * @param {number} index
 */
function row({ time, over, save }, index) {
  const day = new Date(time).toLocaleDateString("en", { month: "short", day: "numeric" });
  const details = `${capitalized(boardName(save.board_number))} · ${over ? day : "unfinished"}`;
  const words = make("span", {}, make("b", {}, count(save.score, "point")), " ", make("small", {}, details));
  return make("button", { value: String(index) }, drawBoard(save.board), words);
}
