// Animations. They only decorate: the board is already right when they start.

import { byId, make } from "./elements.js";
import { figure } from "./words.js";

/**
 * @import { Outcome } from "../engine/position.js"
 * @import { BoardView } from "./board-view.js"
 */

const CHEER_MS = 1300;
const LINE_CHEERS = ["", "", "Double!", "Triple!"];
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Resolves when the animation ends, or at once where the player asks for reduced motion.
 * @param {Element} element
 * @param {PropertyIndexedKeyframes} keyframes
 * @param {KeyframeAnimationOptions} options
 */
export async function animate(element, keyframes, options) {
  if (reducedMotion.matches) return;
  await element.animate(keyframes, { easing: "ease-out", ...options }).finished.catch(() => {});
}

/** @param {Element} element */
export function shake(element) {
  animate(element, { translate: ["0", "-7px", "6px", "-4px", "3px", "0"] }, { id: "shake", duration: 320 });
}

/**
 * The piece lands, its lines burst outward in its colour, and the points float up.
 * @param {BoardView} board
 * @param {Uint8Array} tints
 * @param {Outcome} outcome
 * @param {boolean} reachedPar
 */
export function celebrate(board, tints, outcome, reachedPar) {
  const { placed, lines, points } = outcome;
  const origin = board.placeOf(placed[placed.length >> 1]);
  const tint = String(tints[placed[0]]);
  for (const cell of placed) animate(board.cells[cell], { scale: [1.14, 0.96, 1] }, { duration: 200 });
  for (const cell of new Set(lines.flat())) {
    const { row, col } = board.placeOf(cell);
    const block = overlay(make("span", { class: "burst", "data-tint": tint }), board, cell);
    const frames = {
      scale: [1, 1.15, 0],
      rotate: ["0deg", "0deg", `${(row + col) % 2 ? 50 : -50}deg`],
      filter: ["brightness(1)", "brightness(1.45)", "brightness(1.2)"],
    };
    const delay = 28 * Math.hypot(row - origin.row, col - origin.col);
    animate(block, frames, { duration: 380, delay, easing: "ease-in" }).then(() => block.remove());
  }
  if (lines.length > 0) {
    const text = `+${figure(points)}`;
    // A long number moves inward, so that the board's edge does not cut it.
    const margin = Math.round(0.025 * text.length * board.size - 0.5);
    const col = Math.max(margin, Math.min(origin.col, board.size - 1 - margin));
    const label = overlay(make("span", { class: "points" }, text), board, board.cellOf({ ...origin, col }));
    const frames = { translate: ["0 10%", "0 -30%", "0 -45%", "0 -70%"], opacity: [0, 1, 1, 0] };
    animate(label, frames, { duration: 1000 }).then(() => label.remove());
    animate(byId("score"), { scale: [1, 1.18, 1] }, { duration: 300 });
  }
  if (outcome.allClear || reachedPar) confetti(board);
  cheer(cheerFor(outcome, reachedPar));
}

/**
 * @param {Outcome} outcome
 * @param {boolean} reachedPar
 */
function cheerFor({ allClear, lines, position }, reachedPar) {
  if (allClear) return "All clear!";
  if (reachedPar) return "Par reached!";
  if (position.streak > 1)
    return `Streak ${position.rules.streakMultiplies ? "×" : ""}${figure(position.streak)}`;
  return LINE_CHEERS[lines.length] ?? `${lines.length} lines!`;
}

/** @param {string} text */
function cheer(text) {
  if (!text) return;
  const banner = make("span", { class: "cheer" }, text);
  banner.style.setProperty("--letters", String(text.length));
  byId("effects").querySelector(".cheer")?.remove();
  byId("effects").append(banner);
  const frames = { scale: [0.4, 1.12, 1, 1, 1], opacity: [0, 1, 1, 1, 0], offset: [0, 0.12, 0.2, 0.8, 1] };
  animate(banner, frames, { duration: CHEER_MS, easing: "linear", fill: "forwards" });
  setTimeout(() => banner.remove(), CHEER_MS);
}

/** @param {BoardView} board */
function confetti(board) {
  const middle = Math.floor(board.size / 2) * (board.size + 1);
  for (let index = 0; index < 32; index++) {
    const bit = overlay(
      make("span", { class: "burst", "data-tint": String(1 + (index % 8)) }),
      board,
      middle,
    );
    const [angle, reach] = [index * 2.4, board.size * (20 + Math.random() * 30)];
    const frames = {
      translate: ["-50% -50%", `${Math.cos(angle) * reach - 50}% ${Math.sin(angle) * reach - 50}%`],
      scale: [0.2, 0.5, 0.4, 0],
      rotate: ["0deg", `${Math.random() * 540}deg`],
    };
    animate(bit, frames, { duration: 1200 }).then(() => bit.remove());
  }
}

/**
 * Lay an element over one cell.
 * @param {HTMLElement} element
 * @param {BoardView} board
 * @param {number} cell
 */
function overlay(element, board, cell) {
  const { row, col } = board.placeOf(cell);
  const share = 100 / board.size;
  element.style.cssText = `top:${row * share}%;left:${col * share}%;width:${share}%;height:${share}%`;
  byId("effects").append(element);
  return element;
}
