import { pieceOf } from "../engine/piece.js";
import { Position } from "../engine/position.js";
import { isDaily } from "./board-numbers.js";
import { BoardView } from "./board-view.js";
import { closeDialogs } from "./dialogs.js";
import { DragInput } from "./drag-input.js";
import { celebrate } from "./effects.js";
import { byId, onClick, onKeys, onUndoAndRedo } from "./elements.js";
import { HintPanel } from "./hint-panel.js";
import { showLink } from "./links.js";
import { Menus } from "./menus.js";
import { announce, clearNotices, notify } from "./notices.js";
import { TapInput } from "./tap-input.js";
import { TrayView } from "./tray-view.js";
import { boardName, count, figure, outcomeName, paragraph, sentence, UNSAVED } from "./words.js";

/**
 * @import { Move } from "../engine/rules.js"
 * @import { Services } from "./main.js"
 * @import { Match } from "./match.js"
 * @import { PlayedGame } from "./played-game.js"
 *
 * What TapInput and DragInput need of the screen:
 * @typedef {Pick<PlayScreen, "board" | "tray" | "sound" | "position" | "marks" | "pickUp" | "play">} Table
 */

const MOVES_EXPLAINED = 3;

/** The player's own game on screen. It listens until `signal` aborts. */
export class PlayScreen {
  #match;
  #panel;
  #taps;
  #drags;

  /**
   * @param {Match} match
   * @param {Services} services
   * @param {AbortSignal} signal
   */
  constructor(match, services, signal) {
    this.#match = match;
    this.sound = services.sound;
    this.board = new BoardView(match.listing.rules, signal);
    this.tray = new TrayView(this.position);
    this.menus = new Menus(match, services, (played, show) => this.#open(played, show), signal);
    this.#panel = new HintPanel(this, services, match.listing.weights, signal);
    this.#taps = new TapInput(this, signal);
    this.#drags = new DragInput(this, this.#taps, signal);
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
    if (actions.length < MOVES_EXPLAINED) {
      const turning = rules.turning && "A second tap turns it.";
      return paragraph("Drag a piece onto the board, or tap it and then a cell.", turning);
    }
    if (!rules.par) return "";
    return score < rules.par
      ? `${count(rules.par - score, "point")} to par.`
      : "Par reached. How far can you go?";
  }

  note() {
    // The notice that says this gives way to the hint's reason.
    return this.#match.saved ? "" : "This game cannot be saved.";
  }

  countHint() {
    if (!this.#catchUp()) this.#match.countHint();
  }

  /** @param {Move} move of the hint, whose piece is turned to match it */
  turnFor({ slot, turn = 0 }) {
    if (!this.position.rules.turning) return;
    this.tray.turn(slot, turn);
    this.board.clearPreview();
  }

  /** Stop Auto, because the player has taken a piece. */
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
    if (!this.#match.saved && !byAuto) notify(UNSAVED, { lasting: true });
    const reachedPar = par !== null && game.score >= par && game.score - outcome.points < par;
    this.#show(followed, move.slot);
    celebrate(this.board, tints, outcome, reachedPar);
    this.sound.move(outcome);
    if (game.over) this.sound.gameOver();
    else if (reachedPar) this.sound.reachPar();
    const dealt = game.rules.refills || !outcome.position.tray.some(Boolean);
    const news = paragraph(
      `${outcomeName(outcome)}. Score ${figure(game.score)}.`,
      outcome.position.streak > 1 ? `Streak ${outcome.position.streak}.` : "",
      outcome.position.streak && game.rules.highestGrace ? `Grace ${outcome.position.grace}.` : "",
      reachedPar ? "Par reached." : "",
      dealt ? `New ${game.rules.refills ? "piece" : "tray"}. ${this.tray.spoken}` : "",
      game.over ? this.prompt() : "",
    );
    announce(news);
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    const auto = () => this.#panel.stopAuto() || this.menus.allow("Auto", () => this.#panel.startAuto());
    const undo = () => {
      this.#panel.stopAuto();
      this.menus.allow("Undo", () => this.#undo());
    };
    const redo = () => {
      this.#panel.stopAuto();
      const move = this.#match.nextRedo;
      if (move) this.play(move);
    };
    const chooseBoard = (/** @type {boolean} */ byKey) => {
      this.#panel.stopAuto();
      this.menus.chooseBoard(byKey);
    };
    onClick("auto", auto, signal);
    onUndoAndRedo(undo, redo, signal);
    onClick("boards", () => chooseBoard(false), signal);
    onClick("help", () => this.#panel.stopAuto(), signal);
    const escape = () => {
      this.#panel.stopAuto();
      this.#drags.cancel();
    };
    onKeys({ a: auto, n: () => chooseBoard(true), escape }, signal);
    if (this.position.rules.turning) {
      const turn = (byKey = false) => this.position.dead || this.#drags.turn() || this.#taps.turn(byKey);
      onClick("turn", turn, signal);
      onKeys({ t: () => turn(true) }, signal);
    }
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

  /**
   * @param {PlayedGame} played
   * @param {string} [show] "hint" or "plan", to show that at once
   */
  #open(played, show) {
    if (this.#catchUp()) return;
    clearNotices();
    this.#match.open(played);
    this.#show();
    announce(`${sentence(boardName(played.game.boardNumber))} ${this.tray.spoken}`);
    if (show) this.#panel.open(show === "plan");
  }

  /** Show any moves that another tab has made, and return whether there were any. */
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

  /**
   * @param {Move} [followed] the step of the hint's plan that has just been played
   * @param {number} [played] the slot that has just been played
   */
  #show(followed, played) {
    const { game, tints } = this.#match.played;
    document.body.dataset.screen = game.over ? "over" : "play";
    this.#drags.cancel();
    this.board.show(game.position, tints);
    this.tray.show(game.position, { played });
    this.#taps.drop();
    this.#panel.reset(followed);
    showScores(this.#match);
    byId("undo").ariaDisabled = String(game.actions.length === 0);
    byId("redo").ariaDisabled = String(!this.#match.nextRedo);
    this.menus.awaitEnd();
  }
}

/**
 * Show the score, the best score, the board number, the progress toward par, and the line under the title.
 * @param {Match} match
 */
export function showScores({ game, best }) {
  const { par } = game.rules;
  byId("score").textContent = figure(game.score);
  byId("best").textContent = figure(best);
  byId("heading").classList.toggle("long", Math.max(best, game.score) >= 10_000);
  byId("board-kind").textContent = isDaily(game.boardNumber) ? "Daily" : "Board";
  byId("board-number").textContent = String(game.boardNumber);
  byId("worth").textContent = worthOfNextClear(game.position);
  byId("worth").classList.toggle("hot", game.position.streak > 0 && game.rules.highestStreak > 1);
  byId("par").hidden = !par;
  if (!par) return;
  const reached = game.score >= par;
  byId("par").classList.toggle("reached", reached);
  byId("par-text").textContent = `Par ${figure(par)}${reached ? " ✓" : ""}`;
  const bar = byId("par-bar");
  bar.ariaValueMax = String(par);
  bar.ariaValueNow = String(Math.min(game.score, par));
  bar.ariaValueText = reached ? "Par reached" : `${count(par - game.score, "point")} to par`;
  bar.style.setProperty("--share", String(Math.min(game.score / par, 1)));
}

/** @param {Position} position */
function worthOfNextClear(position) {
  const { rules, streak, grace } = position;
  if (rules.highestStreak <= 1) return rules.box ? "Fill lines and boxes" : "Fill lines to clear them";
  const { points, nextStreak } = tryOneClear(position);
  const times = rules.streakMultiplies && nextStreak > 1 ? ` (×${figure(nextStreak)})` : "";
  const worth = `+${figure(points)}${times}`;
  if (streak > 0 && rules.highestGrace > 0) return `${worth}, grace\u00a0${grace}`;
  return `${points < 100_000 ? "Next clear" : "Next"}: ${worth}`;
}

/**
 * Return what clearing one line would pay at this streak, and the streak after it. The engine is asked: one block
 * is played in the top-left corner of a made-up board, with and without the rest of its line.
 * @param {Position} position
 */
function tryOneClear(position) {
  const { rules } = position;
  const blank = new Position(rules);
  const tray = blank.tray.map(() => pieceOf([[0, 0]]));
  const line = rules.regions.find((region) => region.includes(0)) ?? [];
  const [quiet, clear] = [[], line].map((/** @type {number[]} */ cells) => {
    // The last cell is filled so that the move is no all clear.
    const board = blank.board.map((_, cell, all) =>
      Number(cell > 0 && (cells.includes(cell) || cell === all.length - 1)),
    );
    return position.with({ board, tray }).after({ slot: 0, row: 0, col: 0 });
  });
  return { points: clear.points - quiet.points, nextStreak: clear.position.streak };
}
