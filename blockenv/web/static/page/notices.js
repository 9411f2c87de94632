// Messages for the player. They take the place of the hint's reason, one at a time, so they cover nothing.

import { byId, fitText, make } from "./elements.js";

const BRIEF_MS = 4000;

/**
 * Show a message until the player goes on. A `brief` one goes by itself; a `lasting` one outlasts moves.
 * @param {string} text
 */
export function notify(text, { brief = false, lasting = false } = {}) {
  withdraw(text);
  const words = make("p");
  const dismiss = make("button", { type: "button", class: "round", "aria-label": "OK" }, "×");
  const notice = make("div", { class: lasting ? "notice lasting" : "notice" }, words, dismiss);
  dismiss.addEventListener("click", () => notice.remove());
  if (brief) setTimeout(() => notice.remove(), BRIEF_MS);
  byId("notices").append(notice);
  fitText(words, text);
}

/**
 * Take back a message whose cause has gone.
 * @param {string} text
 */
export function withdraw(text) {
  for (const notice of [...byId("notices").children]) {
    if (notice.firstChild?.textContent === text) notice.remove();
  }
}

/** Remove the messages that the player's last action has outdated. With `lasting`, remove all. */
export function clearNotices({ lasting = false } = {}) {
  for (const notice of [...byId("notices").children]) {
    if (lasting || !notice.classList.contains("lasting")) notice.remove();
  }
}

/**
 * Say something to a screen reader only. A new node each time, so that a repeat is read again.
 * @param {string} text
 */
export function announce(text) {
  byId("spoken").replaceChildren(make("p", {}, text));
}
