import { BoardView } from "./board-view.js";
import { Choosing } from "./choosing.js";
import { closeDialogs } from "./dialogs.js";
import { Dragging } from "./dragging.js";
import { celebrate } from "./effects.js";
import { byId, onClick, onKeys } from "./elements.js";
import { HintPanel } from "./hint-panel.js";
import { showLink } from "./links.js";
import { Menus } from "./menus.js";
import { announce, clearNotices, notify } from "./notices.js";
import { showScores } from "./score-view.js";
import { TrayView } from "./tray-view.js";
import { boardName, count, figure, outcomeName, sentence } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Services } from "./main.js"
 * @import { Match } from "./match.js"
 * @import { PlayedGame } from "./played-game.js"
 *
 * What dragging and choosing need of the screen:
 * @typedef {Pick<PlayScreen, "board" | "tray" | "sound" | "position" | "marks" | "pickUp" | "play">} Table
 */

/** The player's own game on screen. It listens until `signal` aborts. */
export class PlayScreen {
  #match;
  #panel;
  #choosing;
  #dragging;

  /**
   * @param {Match} match
   * @param {Services} services
   * @param {AbortSignal} signal
   */
  constructor(match, services, signal) {
    this.#match = match;
    this.sound = services.sound;
    this.board = new BoardView(match.listing.rules, signal);
    this.tray = new TrayView();
    this.menus = new Menus(match, services.adviser, (played) => this.#open(played), signal);
    this.#panel = new HintPanel(this, services, match.listing.weights, signal);
    this.#choosing = new Choosing(this, signal);
    this.#dragging = new Dragging(this, this.#choosing, signal);
    this.#listen(signal);
    this.#show();
    // No board number: a bookmark or the back button must lead to the game in play, whichever that is by then.
    showLink({ listing: match.listing });
  }

  get position() {
    return this.#match.game.position;
  }

  get marks() {
    return this.#panel.marks;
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
  play(move, byAuto = false) {
    if (this.#catchUp()) return;
    clearNotices();
    const { game, tints } = this.#match.played;
    const { par } = game.rules;
    const followed = this.#panel.stepFor(move);
    const outcome = this.#match.play(move, byAuto);
    const reachedPar = par !== null && game.score >= par && game.score - outcome.points < par;
    this.#show(followed);
    celebrate(this.board, tints, outcome, reachedPar);
    this.sound.move(outcome);
    if (game.over) this.sound.gameOver();
    else if (reachedPar) this.sound.reachPar();
    const dealt = !outcome.position.tray.some(Boolean);
    const news = [
      `${outcomeName(outcome)}. Score ${figure(game.score)}.`,
      outcome.position.streak > 1 ? `Streak ${outcome.position.streak}.` : "",
      outcome.position.streak && game.rules.highestGrace ? `Grace ${outcome.position.grace}.` : "",
      reachedPar ? "Par reached." : "",
      dealt ? `New tray. ${this.tray.spoken}` : "",
      game.over ? this.prompt() : "",
    ];
    announce(news.filter(Boolean).join(" "));
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    const auto = () => this.#panel.stopAuto() || this.menus.allow("Auto", () => this.#panel.startAuto());
    const undo = () => {
      this.#panel.stopAuto();
      this.menus.allow("Undo", () => this.#undo());
    };
    const chooseBoard = (/** @type {boolean} */ byKey) => {
      this.#panel.stopAuto();
      this.menus.chooseBoard(byKey);
    };
    onClick("auto", auto, signal);
    onClick("undo", undo, signal);
    onClick("boards", () => chooseBoard(false), signal);
    onClick("help", () => this.#panel.stopAuto(), signal);
    const escape = () => {
      this.#panel.stopAuto();
      this.#dragging.cancel();
    };
    onKeys({ a: auto, n: () => chooseBoard(true), u: undo, "ctrl+z": undo, escape }, signal);
    // A frozen tab misses storage events, so it also looks when it is shown again.
    for (const type of ["storage", "pageshow", "visibilitychange"]) {
      window.addEventListener(type, () => this.#catchUp(), { signal });
    }
  }

  #undo() {
    if (this.#catchUp() || this.#match.game.actions.length === 0) return;
    clearNotices();
    this.#match.undo();
    this.#show();
    announce(`Undone. Score ${figure(this.#match.game.score)}. ${this.tray.spoken}`);
  }

  /** @param {PlayedGame} played */
  #open(played) {
    if (this.#catchUp()) return;
    clearNotices();
    this.#match.open(played);
    this.#show();
    announce(`${sentence(boardName(played.game.boardNumber))} ${this.tray.spoken}`);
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

  /** @param {Move} [followed] the step of the hint's plan that has just been played */
  #show(followed) {
    const { game, tints } = this.#match.played;
    document.body.dataset.screen = game.over ? "over" : "play";
    this.#dragging.cancel();
    this.board.show(game.position, tints);
    this.tray.show(game.position);
    this.#choosing.drop();
    this.#panel.reset(followed);
    showScores(this.#match);
    byId("undo").ariaDisabled = String(game.actions.length === 0);
    this.menus.awaitEnd();
  }
}
