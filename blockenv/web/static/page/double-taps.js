// When a tap changes what lies under the finger, the second half of a double tap must not act on the new thing.

const [DOUBLE_TAP_MS, DOUBLE_TAP_PIXELS] = [400, 32];

let changes = 0;

/** Return a name for what is on show. It changes with the open dialog, the screen and `ignoreSecondTap`. */
const scene = () =>
  `${document.querySelector("dialog[open]")?.id ?? document.body.dataset.screen} ${changes}`;

/** Ignore the second half of this tap, if it turns out to be a double tap. */
export function ignoreSecondTap() {
  changes++;
}

/** From now on, drop the second half of a double tap whose first half changed the scene. */
export function guardAgainstDoubleTaps() {
  let first = { scene: "", x: 0, y: 0, time: -Infinity };
  /** @type {Element | null} */
  let firstButton = null;
  let ignoring = false;

  /** @param {MouseEvent} event */
  function filter(event) {
    const { type, clientX: x, clientY: y, timeStamp: time } = event;
    if (type === "pointerdown") {
      const button = event.target instanceof Element ? event.target.closest("button") : null;
      const near =
        Math.hypot(x - first.x, y - first.y) < DOUBLE_TAP_PIXELS || (!!button && button === firstButton);
      ignoring = near && time - first.time < DOUBLE_TAP_MS && scene() !== first.scene;
      if (!ignoring) [first, firstButton] = [{ scene: scene(), x, y, time }, button];
    }
    // A click from a key has no `detail`.
    if (!ignoring || (type === "click" && event.detail === 0)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    ignoring = type !== "click";
  }

  window.addEventListener("pointerdown", filter, { capture: true });
  window.addEventListener("click", filter, { capture: true });
}
