/** @import { Outcome } from "../engine/position.js" */

/** A major pentatonic scale in semitones: any run of it sounds well. */
const SCALE = [0, 2, 4, 7, 9];
/** No note ends later than this after it is asked for. */
const STALE_MS = 2000;

/** @param {number} degree counted from the C above middle C */
const pitch = (degree) => 523.25 * 2 ** (Math.floor(degree / 5) + SCALE[((degree % 5) + 5) % 5] / 12);

/** Every sound is a few synthesized notes, so there is no audio file to load. */
export class Sound {
  muted = false;
  /** @type {AudioContext | undefined} made at the first tap or note, since browsers want a gesture first */
  #context;

  /** iOS lets sound start in a tap but not in a drag, and stops it again when the page is left. */
  wakeOnTaps() {
    for (const type of ["click", "touchend"]) window.addEventListener(type, () => this.#wake(), true);
  }

  pickUp() {
    this.#notes([0], { length: 0.06, volume: 0.05 });
  }

  refuse() {
    this.#notes([-9, -11], { length: 0.1, volume: 0.14 });
  }

  /**
   * A knock for a plain move. A clear is a rising run: longer for more lines, higher for a longer streak.
   * @param {Outcome} outcome
   */
  move({ lines, allClear, position }) {
    this.#notes([-7], { length: 0.09, volume: 0.22 });
    if (lines.length === 0) return;
    const run = Array.from({ length: Math.min(lines.length + 2, 7) }, (_, step) => step);
    this.#notes(run.map((step) => Math.min(position.streak, 6) - 1 + step));
    if (allClear) this.#notes([5, 7, 8, 10, 8, 10, 12], { delay: 0.35, gap: 0.08, length: 0.45 });
  }

  reachPar() {
    this.#notes([0, 2, 3, 5, 7], { delay: 0.3, gap: 0.1, length: 0.5 });
  }

  gameOver() {
    this.#notes([-1, -3, -4, -6], { delay: 0.3, gap: 0.16, length: 0.4 });
  }

  #wake() {
    if (this.muted || !("AudioContext" in window)) return null;
    this.#context ??= new AudioContext();
    if (this.#context.state !== "running") this.#context.resume().catch(() => {});
    return this.#context;
  }

  /** @param {number[]} degrees */
  #notes(degrees, { delay = 0, gap = 0.06, length = 0.25, volume = 0.11 } = {}) {
    const context = this.#wake();
    if (!context) return;
    degrees.forEach((degree, order) => {
      const start = context.currentTime + delay + order * gap;
      const tone = new OscillatorNode(context, { type: "triangle", frequency: pitch(degree) });
      const envelope = new GainNode(context, { gain: 0 });
      envelope.gain.setValueAtTime(0, start);
      envelope.gain.linearRampToValueAtTime(volume, start + 0.008);
      envelope.gain.exponentialRampToValueAtTime(0.001, start + length);
      tone.connect(envelope).connect(context.destination);
      tone.start(start);
      tone.stop(start + length);
      // Notes wait while sound is held back, and must not all play when it starts.
      setTimeout(() => envelope.disconnect(), STALE_MS);
    });
  }
}
