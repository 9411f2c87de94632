import { byId, make } from "./elements.js";

const BRIEF_MS = 4000;

/**
 * Show a message until it is dismissed, or for a few seconds if it is `brief`.
 * @param {string} text
 */
export function notify(text, { brief = false } = {}) {
  const notices = byId("notices");
  for (const shown of [...notices.children]) if (shown.firstChild?.textContent === text) shown.remove();
  const dismiss = make("button", { type: "button" }, "OK");
  const notice = make("div", { class: "notice" }, make("p", {}, text), dismiss);
  dismiss.addEventListener("click", () => notice.remove());
  if (brief) setTimeout(() => notice.remove(), BRIEF_MS);
  notices.append(notice);
}

/**
 * Say something to a screen reader only. A new node each time, so that a repeat is read again.
 * @param {string} text
 */
export function announce(text) {
  byId("spoken").replaceChildren(make("p", {}, text));
}
