// Screenshots for Set up: chosen, pasted or dropped.

import { Position } from "../engine/position.js";
import { draftOf } from "./drafts.js";
import { byId } from "./elements.js";

/** @import { Listing } from "./catalog.js" */

/**
 * Call `take` with each file that the player brings, until `signal` aborts.
 * @param {(file: File) => void} take
 * @param {AbortSignal} signal
 */
export function onPicture(take, signal) {
  const input = /** @type {HTMLInputElement} */ (byId("picture"));
  /** @type {(event: Event, files?: FileList | null) => void} */
  const receive = (event, files) => {
    if (!files?.length) return;
    event.preventDefault();
    take([...files].find(({ type }) => type.startsWith("image/")) ?? files[0]);
    input.value = ""; // So that the same file can be chosen again.
  };
  input.addEventListener("change", (event) => receive(event, input.files), { signal });
  document.addEventListener("paste", (event) => receive(event, event.clipboardData?.files), { signal });
  document.addEventListener("drop", (event) => receive(event, event.dataTransfer?.files), { signal });
  document.addEventListener("dragover", (event) => event.preventDefault(), { signal });
}

/**
 * The position in a screenshot, for the first of these games whose board has its size.
 * @param {File} file
 * @param {Listing[]} listings
 */
export async function readPicture(file, listings) {
  const { readScreenshot } = await import("../screenshot/index.js").catch(() => {
    throw new Error("the screenshot reader could not be loaded. Check the connection, and reload the page");
  });
  const sizes = listings.map(({ rules }) => rules.size);
  const { size, board, tray, doubtful, doubtfulSlots } = await readScreenshot(file, {
    sizes: [...new Set(sizes)],
  });
  const listing = listings[sizes.indexOf(size)];
  const position = Position.fromJSON(listing.rules, { board, tray });
  const cells = doubtful.map(([row, col]) => row * size + col);
  return { listing, draft: { ...draftOf(position), doubtful: cells, doubtfulSlots } };
}
