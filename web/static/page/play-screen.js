import { BoardView } from "./board-view.js";
import { Choosing } from "./choosing.js";
import { askForBoard, askToDiscard, closeDialogs, showResult } from "./dialogs.js";
import { Dragging } from "./dragging.js";
import { celebrate } from "./effects.js";
import { byId, onClick, onKeys } from "./elements.js";
import { HintPanel } from "./hint-panel.js";
import { linkTo, showLink } from "./links.js";
import { announce, notify } from "./notices.js";
import { showScores } from "./score-view.js";
import { copyLink, downloadRecord } from "./sharing.js";
import { TrayView } from "./tray-view.js";
import { count, figure, outcomeName } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Adviser } from "./adviser.js"
 * @import { Match } from "./match.js"
 * @import { Sound } from "./sound.js"
 *
 * What dragging and choosing need of the screen:
 * @typedef {Pick<PlayScreen, "board" | "tray" | "sound" | "position" | "advised" | "pickUp" | "play">} Table
 */

/** Time to see the final board before the end screen covers it. */
const END_DELAY_MS = 900;

/** The player's own game on screen. It listens until `signal` aborts. */
export class PlayScreen {
  #ending = 0;
  #match;
  #panel;
  #choosing;
  #dragging;

  /**
   * @param {Match} match
   * @param {{ adviser: Adviser, sound: Sound }} services
   * @param {AbortSignal} signal
   */
  constructor(match, { adviser, sound }, signal) {
    this.#match = match;
    this.sound = sound;
    this.board = new BoardView(match.listing.rules, signal);
    this.tray = new TrayView();
    this.#panel = new HintPanel(this, adviser, match.listing.weights, signal);
    this.#choosing = new Choosing(this, signal);
    this.#dragging = new Dragging(this, () => this.#lift(), signal);
    this.#listen(signal);
    this.#show();
  }

  get position() {
    return this.#match.game.position;
  }

  /** @returns {Move | null} */
  get advised() {
    return this.#panel.advice;
  }

  prompt() {
    if (this.position.dead) return "No piece fits. The game is over.";
    const { actions, score, rules } = this.#match.game;
    if (actions.length < 3) return "Drag a piece onto the board, or tap it and then a cell.";
    if (!rules.par) return "";
    return score < rules.par
      ? `${count(rules.par - score, "point")} to par.`
      : "Par reached. How far can you go?";
  }

  countHint() {
    if (!this.#catchUp()) this.#match.countHint();
  }

  /** The player has taken a piece, and so the game, in hand. */
  pickUp() {
    this.#panel.stopAuto();
    this.sound.pickUp();
  }

  /** @param {Move} move */
  play(move) {
    if (this.#catchUp()) return;
    const { game, tints } = this.#match;
    const { par } = game.rules;
    const outcome = this.#match.play(move);
    const reachedPar = par !== null && game.score >= par && game.score - outcome.points < par;
    this.#show();
    celebrate(this.board, tints, outcome, reachedPar);
    this.sound.move(outcome);
    if (game.over) this.sound.gameOver();
    else if (reachedPar) this.sound.reachPar();
    const dealt = !outcome.position.tray.some(Boolean);
    const news = [
      `${outcomeName(outcome)}. Score ${figure(game.score)}.`,
      outcome.position.streak > 1 ? `Streak ${outcome.position.streak}.` : "",
      reachedPar ? "Par reached." : "",
      dealt ? `New tray. ${this.tray.slots.map((button) => button.ariaLabel).join(". ")}.` : "",
      game.over ? this.prompt() : "",
    ];
    announce(news.filter(Boolean).join(" "));
  }

  /**
   * Go to the board of a link, asking first if that would end a game.
   * @param {number} boardNumber
   */
  async visit(boardNumber) {
    if (boardNumber === this.#match.game.boardNumber) return;
    if (!this.#match.inProgress || (await askToDiscard(this.#match, boardNumber))) this.#start(boardNumber);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    const match = this.#match;
    const auto = () => this.#panel.toggleAuto();
    const chooseBoard = async () => {
      this.#panel.stopAuto();
      clearTimeout(this.#ending);
      this.#start(await askForBoard(match));
    };
    onClick("auto", auto, signal);
    onClick("boards", chooseBoard, signal);
    onClick("result", () => this.#end(), signal);
    onClick("help", () => this.#panel.stopAuto(), signal);
    for (const dialog of ["boards", "end"]) {
      const copy = async () => {
        const link = linkTo({ listing: match.listing, boardNumber: match.game.boardNumber });
        byId(`${dialog}-status`).textContent = await copyLink(link);
      };
      onClick(`${dialog}-copy`, copy, signal);
      onClick(`${dialog}-download`, () => downloadRecord(match), signal);
    }
    const escape = () => {
      this.#panel.stopAuto();
      this.#dragging.cancel();
    };
    onKeys({ a: auto, n: chooseBoard, escape }, signal);
    // A frozen tab misses storage events, so it also looks when it is shown again.
    for (const type of ["storage", "pageshow", "visibilitychange"]) {
      window.addEventListener(type, () => this.#catchUp(), { signal });
    }
    signal.addEventListener("abort", () => clearTimeout(this.#ending));
  }

  #lift() {
    this.#choosing.drop();
    this.pickUp();
  }

  /** @param {number | null} boardNumber */
  #start(boardNumber) {
    if (boardNumber === null || this.#catchUp()) return;
    this.#match.start(boardNumber);
    this.#show();
    announce(`Board ${boardNumber}. ${this.tray.slots.map((button) => button.ariaLabel).join(". ")}.`);
  }

  async #end() {
    clearTimeout(this.#ending);
    this.#start(await showResult(this.#match));
  }

  /** Whether another tab has moved the game on. If so, this tab now shows that game. */
  #catchUp() {
    const moved = this.#match.catchUp();
    if (moved) {
      this.#panel.stopAuto();
      closeDialogs();
      notify("This game went on in another tab. This tab has caught up.", { brief: true });
      this.#show();
    } else showScores(this.#match);
    return moved;
  }

  #show() {
    const { game, tints, listing } = this.#match;
    this.#dragging.cancel();
    this.board.show(game.position, tints);
    this.tray.show(game.position);
    this.#choosing.drop();
    this.#panel.reset();
    showScores(this.#match);
    showLink({ listing, boardNumber: game.boardNumber });
    document.body.dataset.screen = game.over ? "over" : "play";
    clearTimeout(this.#ending);
    if (game.over) this.#ending = setTimeout(() => this.#end(), END_DELAY_MS);
  }
}
