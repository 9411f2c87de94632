import { tapForCorner } from "./aim.js";
import { byId, onClick, onKeys } from "./elements.js";
import { announce, notify } from "./notices.js";
import { showSteps } from "./plan-view.js";
import { causeOf, placeName } from "./words.js";

/**
 * @import { Position } from "../engine/position.js"
 * @import { Move } from "../engine/rules.js"
 * @import { Advice } from "../hint/advice.js"
 * @import { Adviser } from "./adviser.js"
 *
 * @typedef {object} Asker the screen that the panel advises
 * @property {Position} position
 * @property {(move: Move) => void} play
 * @property {() => string} prompt what the panel says while it has no advice
 * @property {() => void} [countHint]
 */

/** How long self-play shows a move before playing it. */
const PAUSE_MS = 450;

/** The Hint, Plan and Auto buttons, and the line that gives the reason. */
export class HintPanel {
  /** @type {Advice | null} */
  advice = null;
  /** @type {Position | null} the position whose answer is awaited */
  #asked = null;
  #wholePlan = false;
  #auto = false;
  #timer = 0;
  #asker;
  #adviser;
  #weights;

  /**
   * @param {Asker} asker
   * @param {Adviser} adviser
   * @param {string | null} weights
   * @param {AbortSignal} signal
   */
  constructor(asker, adviser, weights, signal) {
    this.#asker = asker;
    this.#adviser = adviser;
    this.#weights = weights;
    const hint = () => this.#ask(false);
    const plan = () => this.#ask(!(this.advice && this.#wholePlan));
    onClick("hint", hint, signal);
    onClick("show-plan", plan, signal);
    onClick("follow", () => this.#follow(), signal);
    onKeys({ h: hint, p: plan }, signal);
    signal.addEventListener("abort", () => {
      this.stopAuto();
      this.#asked = null;
    });
  }

  /** The position has changed: forget the advice, and any answer that is on its way. */
  reset() {
    clearTimeout(this.#timer);
    this.advice = this.#asked = null;
    if (this.#asker.position.dead) this.#auto = false;
    if (this.#auto) this.#ask(this.#wholePlan);
    else this.#show();
  }

  toggleAuto() {
    if (this.#auto) return this.stopAuto();
    this.#auto = this.#weights !== null && !this.#asker.position.dead;
    this.#ask(this.advice !== null && this.#wholePlan);
  }

  stopAuto() {
    if (!this.#auto) return;
    clearTimeout(this.#timer);
    this.#auto = false;
    this.#show();
  }

  /** @param {boolean} wholePlan */
  async #ask(wholePlan) {
    const { position } = this.#asker;
    if (!this.#weights) {
      return notify(
        "These rules have no agent yet. Train one with “blockenv train”, and give it as --agent.",
      );
    }
    if (position.dead || position.fullLines().length > 0)
      return notify(this.#asker.prompt(), { brief: true });
    this.#wholePlan = wholePlan;
    if (this.#asked === position) return this.#show();
    if (!this.advice) {
      this.#asked = position;
      this.#show();
      const advice = await this.#adviser.ask(this.#weights, position).catch((error) => {
        notify(`The hint is not available: ${causeOf(error)}.`);
        return null;
      });
      if (this.#asked !== position) return;
      this.#asked = null;
      this.advice = advice;
      if (advice) this.#asker.countHint?.();
      else this.#auto = false;
    }
    this.#show();
    clearTimeout(this.#timer);
    if (this.#auto) this.#timer = setTimeout(() => this.#follow(), PAUSE_MS);
    else if (this.advice) announce(this.#spoken(this.advice));
  }

  #follow() {
    if (!this.advice) return;
    if (document.activeElement === byId("follow")) byId("hint").focus();
    this.#asker.play(this.advice);
  }

  get #steps() {
    return this.advice?.plan.slice(0, this.#wholePlan ? 3 : 1) ?? [];
  }

  #show() {
    const { advice } = this;
    showSteps(this.#asker.position, this.#steps);
    byId("advice").classList.toggle("given", advice !== null || this.#auto);
    byId("follow").hidden = advice === null || this.#auto;
    byId("show-plan").ariaPressed = String(this.#wholePlan && (advice !== null || this.#auto));
    byId("auto").classList.toggle("running", this.#auto);
    byId("auto-text").textContent = this.#auto ? "Stop" : "Auto";
    if (advice) showReason(reasonFor(advice));
    else if (!this.#auto) showReason(this.#asked ? "Thinking…" : this.#asker.prompt());
  }

  /** @param {Advice} advice */
  #spoken(advice) {
    const steps = this.#steps.map((step) => {
      const piece = this.#asker.position.tray[step.slot];
      return `piece ${step.slot + 1} on ${placeName(piece ? tapForCorner(piece, step) : step)}`;
    });
    return `Hint: ${steps.join(", then ")}. ${reasonFor(advice)}`;
  }
}

/**
 * Text too long for its box gets smaller type. If it is still too long it scrolls, by key too.
 * @param {string} text
 */
function showReason(text) {
  const reason = byId("reason");
  const overflows = () => reason.scrollHeight > reason.clientHeight + 1;
  reason.textContent = text;
  reason.classList.remove("long");
  reason.classList.toggle("long", overflows());
  reason.tabIndex = overflows() ? 0 : -1;
}

/** @param {Advice} advice */
function reasonFor({ reason, approximate }) {
  const note = approximate ? " Approximate: a piece is not from this game." : "";
  return `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.${note}`;
}
