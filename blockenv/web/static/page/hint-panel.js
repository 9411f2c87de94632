import { turned } from "../engine/piece.js";
import { marksOf, tapForCorner } from "./aim.js";
import { drawSteps } from "./diagrams.js";
import { ignoreSecondTap } from "./double-taps.js";
import { byId, fitText, onClick, onKeys } from "./elements.js";
import { announce, clearNotices, notify } from "./notices.js";
import { causeOf, paragraph, placeName, sentence } from "./words.js";

/**
 * @import { Position } from "../engine/position.js"
 * @import { Move } from "../engine/rules.js"
 * @import { Advice, Move as Step } from "../hint/api.d.ts"
 * @import { Services } from "./main.js"
 *
 * @typedef {object} Asker the screen that the panel advises
 * @property {Position} position
 * @property {(move: Move, byAuto?: boolean) => void} play
 * @property {() => string} prompt what the panel says while it has no advice
 * @property {() => string} note what it says first, with or without advice
 * @property {() => void} [countHint]
 * @property {(move: Move) => void} [turnFor] turns a piece as a move needs it. Without this, the panel says how to
 */

/** How long Auto shows a move before playing it. */
const PAUSE_MS = 450;
const ORDINALS = ["1st", "2nd", "3rd", "4th", "5th"];
const TIMES = ["", "once", "twice", "three times"];

/** The Hint, Plan and Auto buttons, and the line that gives the reason. */
export class HintPanel {
  /** @type {Advice | null} */
  #advice = null;
  /** @type {Promise<Advice | null> | null} */
  #awaited = null;
  /** @type {Step[]} the advice's plan; while that is awaited, the rest of the plan that is being followed */
  #plan = [];
  /** @type {Advice | null} only this one says that the hint is untrained */
  #firstAdvice = null;
  #wholePlan = false;
  #auto = false;
  #timer = 0;
  /** The position that the plan is for. The screen's may have changed, until it calls `reset`. */
  #position;
  #asker;
  #services;
  #weights;

  /**
   * @param {Asker} asker
   * @param {Services} services
   * @param {string} weights
   * @param {AbortSignal} signal
   */
  constructor(asker, services, weights, signal) {
    this.#asker = asker;
    this.#position = asker.position;
    this.#services = services;
    this.#weights = weights;
    const hint = () => this.#press(false);
    const plan = () => this.#press(!(this.#advice && this.#wholePlan));
    onClick("hint", hint, signal);
    onClick("show-plan", plan, signal);
    const follow = () => {
      ignoreSecondTap();
      this.#follow();
    };
    onClick("follow", follow, signal);
    onKeys({ h: hint, p: plan }, signal);
    byId("goal").addEventListener("change", () => this.#changeGoal(), { signal });
    signal.addEventListener("abort", () => {
      this.stopAuto();
      this.#forget();
    });
  }

  /** The moves on show, each with the cell of its dot or number. */
  get marks() {
    return marksOf(this.#steps);
  }

  /** The hint's moves for all the pieces in view, even if only the first is on show. */
  get plan() {
    return this.#plan;
  }

  /**
   * Show the hint's move, or its plan for the whole tray.
   * @param {boolean} wholePlan
   */
  open(wholePlan) {
    this.#wholePlan = wholePlan;
    this.#ask();
  }

  /**
   * Return the step on show that this move would play, if any. Equal pieces in two slots count as the same.
   * @param {Move} move
   */
  stepFor({ slot, row, col, turn = 0 }) {
    const held = this.#position.tray[slot];
    const picture = held && turned(held, turn).picture;
    const mark = this.marks.find(
      ({ step, piece }) => step.row === row && step.col === col && piece.picture === picture,
    );
    return mark?.step;
  }

  /**
   * Close the hint and take the screen's position. A plan that is being followed stays open to the end of its tray.
   * With a refill, it is made afresh after each move, once the new piece is known.
   * @param {Move} [followed] the step that was played
   */
  reset(followed) {
    const { position } = this.#asker;
    const { tray, preview, rules } = position;
    const dealt = tray.every(Boolean) && preview.length === rules.preview;
    const goesOn = followed && this.#wholePlan && !position.dead && (rules.refills ? dealt : !dealt);
    const rest = this.#plan.filter(
      (step) => goesOn && !rules.refills && step !== followed && tray[step.slot],
    );
    this.#forget();
    this.#position = position;
    this.#plan = rest;
    if (position.dead) this.#auto = false;
    if (this.#auto || goesOn) this.#ask();
    else this.#show();
  }

  startAuto() {
    this.#auto = !this.#asker.position.dead;
    this.#press(this.#advice !== null && this.#wholePlan);
  }

  /** @returns whether it was running */
  stopAuto() {
    if (!this.#auto) return false;
    clearTimeout(this.#timer);
    this.#auto = false;
    this.#show();
    return true;
  }

  /** @param {boolean} wholePlan */
  #press(wholePlan) {
    const { position } = this.#asker;
    clearNotices({ lasting: true });
    if (position.dead || position.fullLines().length > 0)
      return notify(this.#asker.prompt(), { brief: true });
    this.open(wholePlan);
  }

  #changeGoal() {
    clearNotices();
    if (!this.#advice && !this.#awaited) return;
    this.#forget();
    this.#ask();
  }

  /** Drop the advice, and any answer that is on its way. */
  #forget() {
    clearTimeout(this.#timer);
    this.#advice = this.#awaited = null;
    this.#plan = [];
  }

  async #ask() {
    if (this.#awaited) return this.#show();
    if (!this.#advice) {
      const { adviser, preferences } = this.#services;
      const answer = adviser.advise(this.#weights, this.#position, preferences.current.goal);
      this.#awaited = answer;
      this.#show();
      const advice = await answer.catch((error) => {
        if (this.#awaited === answer) notify(causeOf(error));
        return null;
      });
      if (this.#awaited !== answer) return;
      this.#awaited = null;
      this.#advice = advice;
      this.#firstAdvice ??= advice;
      this.#plan = advice?.plan ?? [];
      if (advice) this.#asker.countHint?.();
      else this.#auto = false;
    }
    for (const step of firstOfEachSlot(this.#steps)) this.#asker.turnFor?.(step);
    this.#show();
    clearTimeout(this.#timer);
    if (this.#auto) this.#timer = setTimeout(() => this.#follow(), PAUSE_MS);
    else if (this.#advice) announce(this.#spoken(this.#advice));
  }

  #follow() {
    const [step] = this.#plan;
    if (!step || !this.#position.isLegal(step)) return;
    const focused = document.activeElement === byId("follow");
    this.#asker.play(step, this.#auto);
    if (focused && byId("follow").hidden) byId("hint").focus();
  }

  get #steps() {
    return this.#wholePlan ? this.#plan : this.#plan.slice(0, 1);
  }

  #show() {
    const open = this.#plan.length > 0 || this.#auto;
    showSteps(this.#position, this.#steps, !this.#asker.turnFor);
    byId("advice").classList.toggle("given", open);
    byId("follow").hidden = !open || this.#auto;
    byId("show-plan").ariaPressed = String(this.#wholePlan && open);
    byId("auto").classList.toggle("running", this.#auto);
    byId("auto-text").textContent = this.#auto ? "Stop" : "Auto";
    // Between Auto's moves, the last reason stays.
    if (this.#auto && !this.#advice) return;
    const idle = this.#awaited ? "Thinking…" : this.#asker.prompt();
    fitText(
      byId("reason"),
      paragraph(this.#asker.note(), this.#advice ? this.#reasonFor(this.#advice) : idle),
    );
  }

  /** @param {Advice} advice */
  #spoken(advice) {
    const steps = this.marks.map(({ step, piece }) => {
      const turn = step.turn ? `, turned ${TIMES[step.turn]},` : "";
      return `piece ${step.slot + 1}${turn} on ${placeName(tapForCorner(piece, step))}`;
    });
    return paragraph(this.#asker.note(), `Hint: ${steps.join(", then ")}.`, this.#reasonFor(advice));
  }

  /** @param {Advice} advice */
  #reasonFor(advice) {
    const { turn } = /** @type {Move} */ (advice);
    return paragraph(
      turn && `${this.#asker.turnFor ? "Turned" : "Turn it"} clockwise ${TIMES[turn]}.`,
      sentence(advice.reason),
      this.#position.rules.refills && this.#steps.length > 1 && "Later steps may change.",
      advice.approximate && "Approximate: a piece is not from this game.",
      advice.untrained && advice === this.#firstAdvice && "The hint is untrained for these rules.",
    );
  }
}

/**
 * Return the steps that play the tray's pieces. With a refill, a slot's later steps play the preview's.
 * @param {Move[]} steps
 */
const firstOfEachSlot = (steps) =>
  steps.filter((step) => step === steps.find(({ slot }) => slot === step.slot));

/**
 * Mark the pieces of these moves in the tray, and outline their cells on the board.
 * @param {Position} position
 * @param {(Step & Move)[]} steps
 * @param {boolean} withTurns whether a piece's mark also says how often to turn it
 */
function showSteps(position, steps, withTurns) {
  const { size } = position.rules;
  byId("plan").setAttribute("viewBox", `0 0 ${size} ${size}`);
  byId("plan").replaceChildren(...drawSteps(steps));
  [...byId("tray").children].forEach((button, slot) => {
    const order = steps.findIndex((step) => step.slot === slot);
    const turn = withTurns && steps[order]?.turn ? ` ↻${steps[order].turn}` : "";
    if (order < 0) button.removeAttribute("data-step");
    else button.setAttribute("data-step", (steps.length === 1 ? "Hint" : ORDINALS[order]) + turn);
    button.classList.toggle("hinted", order === 0);
  });
}
