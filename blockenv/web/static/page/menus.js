import { dailyBoardNumber, parseBoardNumber, randomBoardNumber } from "./board-numbers.js";
import { drawBoard } from "./diagrams.js";
import { ask } from "./dialogs.js";
import { byId, make, onClick } from "./elements.js";
import { copyLink, linkTo } from "./links.js";
import { notify } from "./notices.js";
import { PlayedGame } from "./played-game.js";
import { showReview } from "./review.js";
import { boardName, capitalized, causeOf, count, figure } from "./words.js";

/**
 * @import { Services } from "./main.js"
 * @import { Match, PastGame } from "./match.js"
 * @import { Save } from "./played-game.js"
 */

/** Time to see the final board before the end screen covers it. */
const END_DELAY_MS = 900;
/** How long an end screen that opens by itself ignores taps, which were meant for the game. */
const SETTLE_MS = 1000;

/** The dialogs that lead from one game to another: the choice of board, Past games, the end screen and Review. */
export class Menus {
  #endTimer = 0;
  #settleTimer = 0;
  #match;
  #services;
  #open;

  /**
   * @param {Match} match
   * @param {Services} services
   * @param {(played: PlayedGame, show?: string) => void} open puts a game on the board, and may show "hint" or "plan"
   * @param {AbortSignal} signal
   */
  constructor(match, services, open, signal) {
    this.#match = match;
    this.#services = services;
    this.#open = open;
    onClick("result", () => this.#result(match.played), signal);
    signal.addEventListener("abort", () => clearTimeout(this.#endTimer));
  }

  /** If the game is over, open the end screen in a moment, unless another dialog is open by then. */
  awaitEnd() {
    clearTimeout(this.#endTimer);
    const end = () => document.querySelector("dialog[open]") ?? this.#result(this.#match.played, true);
    if (this.#match.game.over) this.#endTimer = setTimeout(end, END_DELAY_MS);
  }

  /**
   * Go to the board of a link, asking first if the game here has any moves.
   * @param {number} boardNumber
   */
  async visit(boardNumber) {
    const { played, game } = this.#match;
    if (boardNumber === game.boardNumber) return;
    if (game.actions.length === 0 || (await askToLeave(played, boardNumber))) this.#goTo(boardNumber);
  }

  /**
   * Use Undo or Auto, asking first if that would cost the best score.
   * @param {"Undo" | "Auto"} aid
   * @param {() => void} use
   */
  async allow(aid, use) {
    const { game, bestAtStake } = this.#match;
    const text = `Your best score is this game’s ${count(game.score, "point")}. A game that uses ${aid} sets no best score.`;
    if (!bestAtStake || (await askYesOrNo(`Use ${aid}?`, text, "Keep playing", `Use ${aid}`))) use();
  }

  /**
   * Offer a new board, the daily board, a typed number or the past games.
   * @param {boolean} byKey if so, the focus starts in the field. On a phone that would bring up the keyboard
   */
  async chooseBoard(byKey) {
    const { played, game, listing } = this.#match;
    const field = /** @type {HTMLInputElement} */ (byId("typed-number"));
    field.value = byId("typed-error").textContent = "";
    field.ariaInvalid = "false";
    byId("boards-now").textContent = played.inProgress
      ? `If you leave ${boardName(game.boardNumber)}, your game waits in Past games.`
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
    this.#offerLinkAndRecord("boards", played);
    const answer = ask("boards-dialog");
    if (byKey) field.focus();
    const choice = await answer;
    if (choice === "past") await this.#browsePastGames();
    if (choice === "new") this.#open(new PlayedGame(listing, randomBoardNumber()));
    if (choice === "again") this.#open(new PlayedGame(listing, game.boardNumber));
    if (choice === "daily") this.#goTo(dailyBoardNumber());
    if (choice === "typed") this.#goTo(parseBoardNumber(field.value));
  }

  /**
   * Play a board: resume the unfinished game on it, or else start one.
   * @param {number} boardNumber
   */
  #goTo(boardNumber) {
    const { played, game, listing, past } = this.#match;
    if (played.inProgress && boardNumber === game.boardNumber) return;
    const save = past.unfinished(boardNumber);
    this.#open((save && this.#replay(save)) ?? new PlayedGame(listing, boardNumber));
  }

  /**
   * Return the game in a save, or null if the save is damaged.
   * @param {Save} save
   */
  #replay(save) {
    try {
      return PlayedGame.fromSave(this.#match.listing, save);
    } catch {
      return null;
    }
  }

  /**
   * List the past games. Closing one of them returns to the list.
   * @param {number} [focused] the row to start at
   * @returns {Promise<void>}
   */
  async #browsePastGames(focused = -1) {
    const { listing, past } = this.#match;
    const games = past.list;
    const note = games.length > 0 ? "Open one to review it or play on." : "Your last 20 will be here.";
    const rows = games.map(pastGameRow);
    byId("past-note").replaceChildren(make("b", {}, `${listing.rules.title}.`), ` ${note}`);
    byId("past-list").replaceChildren(...rows);
    const answer = ask("past-dialog");
    rows[focused]?.focus();
    const choice = await answer;
    if (!choice) return;
    const played = this.#replay(games[Number(choice)].save);
    if (!played) return notify("That game is damaged, and cannot be opened.");
    const wentBack = await (played.game.over ? this.#result(played) : this.#offer(played));
    if (wentBack) await this.#browsePastGames(Number(choice));
  }

  /**
   * Show the end screen of a finished game, which need not be the one on the board, and do what the player chooses.
   * @param {PlayedGame} played
   * @param {boolean} unasked whether it opens by itself
   * @returns {Promise<boolean>} whether the player went back, and started no game
   */
  async #result(played, unasked = false) {
    const { listing, best } = this.#match;
    clearTimeout(this.#endTimer);
    clearTimeout(this.#settleTimer);
    const { classList } = byId("end-dialog");
    classList.toggle("settling", unasked);
    this.#settleTimer = setTimeout(() => classList.remove("settling"), SETTLE_MS);
    fillEndScreen(played, best);
    this.#offerLinkAndRecord("end", played);
    const choice = await ask("end-dialog");
    if (choice === "new") return this.#offer(new PlayedGame(listing, randomBoardNumber()));
    if (choice === "again") return this.#offer(new PlayedGame(listing, played.game.boardNumber));
    if (choice !== "review") return choice === "";
    const { adviser, preferences } = this.#services;
    const answer = await showReview(played, adviser, preferences.current.goal);
    if (!answer) return answer === "" && this.#result(played);
    const [moves, show] = answer.split(" ");
    return this.#offer(played.rewound(Number(moves)), show);
  }

  /**
   * Play this game, asking first if another is under way.
   * @param {PlayedGame} next
   * @param {string} [show]
   * @returns {Promise<boolean>} whether the player declined
   */
  async #offer(next, show) {
    const { played } = this.#match;
    const agreed = !played.inProgress || (await askToLeave(played, next.game.boardNumber));
    if (agreed) this.#open(next, show);
    return agreed === false;
  }

  /**
   * Make a dialog's Copy link and Download record act on this game.
   * @param {"boards" | "end"} dialog
   * @param {PlayedGame} played
   */
  #offerLinkAndRecord(dialog, played) {
    const status = byId(`${dialog}-status`);
    const { goal } = this.#services.preferences.current;
    const { listing, game } = played;
    // Sharing a board with the default goal leaves the receiver's own goal alone.
    const link = linkTo({ listing, boardNumber: game.boardNumber, goal: goal === "safe" ? undefined : goal });
    status.textContent = "";
    byId(`${dialog}-copy`).onclick = async () => (status.textContent = await copyLink(link));
    byId(`${dialog}-download`).onclick = () => downloadRecord(played);
  }
}

/**
 * Ask whether the player will leave this game for another.
 * @param {PlayedGame} played
 * @param {number} boardNumber of the other
 */
function askToLeave({ game }, boardNumber) {
  const [board, points] = [boardName(game.boardNumber), count(game.score, "point")];
  const text = `Your ${game.over ? "finished game" : "game"} on ${board}, with ${points}, will be in Past games.`;
  return askYesOrNo(
    `Open ${boardName(boardNumber)}?`,
    text,
    game.over ? "Not now" : "Keep playing",
    "Open it",
  );
}

/**
 * @param {[title: string, text: string, no: string, yes: string]} words
 * @returns {Promise<boolean | null>} null if the page closed the question
 */
async function askYesOrNo(...words) {
  ["title", "text", "no", "yes"].forEach(
    (part, index) => (byId(`discard-${part}`).textContent = words[index]),
  );
  const answer = await ask("discard-dialog");
  return answer === null ? null : answer === "discard";
}

/**
 * @param {PastGame} game
 * @param {number} index
 */
function pastGameRow({ time, over, save }, index) {
  const day = new Date(time).toLocaleDateString("en", { month: "short", day: "numeric" });
  const details = `${capitalized(boardName(save.board_number))} · ${over ? day : "unfinished"}`;
  const words = make("span", {}, make("b", {}, count(save.score, "point")), " ", make("small", {}, details));
  return make("button", { value: String(index) }, drawBoard(save.board), words);
}

/**
 * @param {PlayedGame} played
 * @param {number} best
 */
function fillEndScreen({ game, hints, aids }, best) {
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

/** @param {PlayedGame} played */
function downloadRecord({ record, listing }) {
  const file = new Blob([`${JSON.stringify(record)}\n`], { type: "application/json" });
  const href = URL.createObjectURL(file);
  make("a", { href, download: `${listing.id}-${record.board_number}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
