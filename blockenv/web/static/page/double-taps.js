// When a tap changes what lies under the finger, the second half of a double tap must not act on the new thing.

const [DOUBLE_TAP_MS, DOUBLE_TAP_PIXELS] = [400, 24];

let changes = 0;

/** What a tap would land on: the open dialog, or else the screen. */
const scene = () =>
  `${document.querySelector("dialog[open]")?.id ?? document.body.dataset.screen} ${changes}`;

/** Say that this tap has changed what lies under it, though no dialog or screen came or went. */
export function ignoreSecondTap() {
  changes++;
}

export function guardAgainstDoubleTaps() {
  let first = { scene: "", x: 0, y: 0, time: -Infinity };
  let ignoring = false;

  /** @param {MouseEvent} event */
  function filter(event) {
    const { type, clientX: x, clientY: y, timeStamp: time } = event;
    if (type === "pointerdown") {
      const near = Math.hypot(x - first.x, y - first.y) < DOUBLE_TAP_PIXELS;
      ignoring = near && time - first.time < DOUBLE_TAP_MS && scene() !== first.scene;
      if (!ignoring) first = { scene: scene(), x, y, time };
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
