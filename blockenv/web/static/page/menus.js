import { askForBoard, askToLeave, askToUse } from "./board-dialogs.js";
import { randomBoardNumber } from "./board-numbers.js";
import { showResult } from "./end-screen.js";
import { onClick } from "./elements.js";
import { notify } from "./notices.js";
import { pickPastGame } from "./past-view.js";
import { PlayedGame } from "./played-game.js";
import { showReview } from "./review-view.js";

/**
 * @import { Adviser } from "./adviser.js"
 * @import { Match } from "./match.js"
 */

/** Time to see the final board before the end screen covers it. */
const END_DELAY_MS = 900;
/** In rules with no par, the least best score that is worth a question. */
const WORTH_ASKING = 1000;

/** The ways from one game to another: links, the choice of board, past games, the end screen and Review. */
export class Menus {
  #ending = 0;
  #match;
  #adviser;
  #open;

  /**
   * @param {Match} match
   * @param {Adviser} adviser
   * @param {(played: PlayedGame) => void} open puts a game on the board
   * @param {AbortSignal} signal
   */
  constructor(match, adviser, open, signal) {
    this.#match = match;
    this.#adviser = adviser;
    this.#open = open;
    onClick("result", () => this.#result(match.played), signal);
    signal.addEventListener("abort", () => clearTimeout(this.#ending));
  }

  /** If the game is over, open the end screen in a moment, unless another dialog is open by then. */
  awaitEnd() {
    clearTimeout(this.#ending);
    const end = () => document.querySelector("dialog[open]") ?? this.#result(this.#match.played, true);
    if (this.#match.game.over) this.#ending = setTimeout(end, END_DELAY_MS);
  }

  /**
   * Go to the board of a link, asking first if the game here has any moves.
   * @param {number} boardNumber
   */
  async visit(boardNumber) {
    const { played, game, listing } = this.#match;
    if (boardNumber === game.boardNumber) return;
    if (game.actions.length === 0 || (await askToLeave(played, boardNumber))) {
      this.#open(new PlayedGame(listing, boardNumber));
    }
  }

  /**
   * Use Undo or Auto, asking first if that would cost a best score of par or more.
   * @param {"Undo" | "Auto"} aid
   * @param {() => void} use
   */
  async allow(aid, use) {
    const { played, game, bestAtStake } = this.#match;
    const costly = bestAtStake && game.score >= (game.rules.par ?? WORTH_ASKING);
    if (!costly || (await askToUse(played, aid))) use();
  }

  /** @param {boolean} byKey */
  async chooseBoard(byKey) {
    const choice = await askForBoard(this.#match.played, byKey);
    if (choice === "past") await this.#choosePastGame();
    else if (choice) this.#open(new PlayedGame(this.#match.listing, choice));
  }

  async #choosePastGame() {
    const { listing, past } = this.#match;
    const save = await pickPastGame(past.list);
    if (!save) return;
    let played;
    try {
      played = PlayedGame.fromSave(listing, save);
    } catch {
      return notify("That game is damaged, and cannot be opened.");
    }
    await (played.game.over ? this.#result(played) : this.#offer(played));
  }

  /**
   * The end screen of a finished game, which need not be the one on the board.
   * @param {PlayedGame} played
   * @param {boolean} unasked whether it opens by itself
   */
  async #result(played, unasked = false) {
    clearTimeout(this.#ending);
    const { listing, best } = this.#match;
    const choice = await showResult(played, best, unasked);
    if (choice === "new") await this.#offer(new PlayedGame(listing, randomBoardNumber()));
    if (choice === "again") await this.#offer(new PlayedGame(listing, played.game.boardNumber));
    if (choice !== "review") return;
    const moves = await showReview(played, this.#adviser);
    if (moves === "") await this.#result(played);
    else if (moves !== null) await this.#offer(played.rewound(Number(moves)));
  }

  /**
   * Play this game, asking first if another is under way.
   * @param {PlayedGame} next
   */
  async #offer(next) {
    const { played } = this.#match;
    if (!played.inProgress || (await askToLeave(played, next.game.boardNumber))) this.#open(next);
  }
}
