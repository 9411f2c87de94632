// Screenshots for Set up: receiving them, reading them, choosing their game and showing them.

import { drawBoard, drawTray } from "./diagrams.js";
import { ask } from "./dialogs.js";
import { byId, shape } from "./elements.js";

/**
 * @import { Reading } from "../screenshot/api.d.ts"
 * @import { Listing } from "./catalog.js"
 * @import { Draft } from "./drafts.js"
 * @import { Settings } from "./preferences.js"
 * @typedef {{ file: File, bounds: Reading["bounds"] }} Screenshot
 */

/** The width, in pixels, at which a screenshot is shown. */
const WIDTH = 480;

/** @type {Screenshot | undefined} */
let shown;

/**
 * Call `take` with each file that the player chooses, pastes or drops.
 * @param {(file: File) => void} take
 */
export function onPicture(take) {
  const input = /** @type {HTMLInputElement} */ (byId("picture"));
  /** @type {(event: Event, files?: FileList | null) => void} */
  const receive = (event, files) => {
    if (!files?.length) return;
    event.preventDefault();
    take([...files].find(({ type }) => type.startsWith("image/")) ?? files[0]);
    input.value = ""; // So that the same file can be chosen again.
  };
  input.addEventListener("change", (event) => receive(event, input.files));
  document.addEventListener("paste", (event) => receive(event, event.clipboardData?.files));
  document.addEventListener("drop", (event) => receive(event, event.dataTransfer?.files));
  document.addEventListener("dragover", (event) => event.preventDefault());
}

/**
 * Read a screenshot whose board has the size of one of these games. Rejects with a sentence for the player.
 * @param {File} file
 * @param {Listing[]} catalog
 * @param {number} traySize
 */
export async function readPicture(file, catalog, traySize) {
  const { readScreenshot } = await import("../screenshot/index.js").catch(() => {
    throw new Error("The screenshot reader could not be loaded. Check your connection, and reload the page.");
  });
  return readScreenshot(file, { sizes: [...new Set(catalog.map(({ rules }) => rules.size))], traySize });
}

/**
 * Return the game that a screenshot most likely shows. Among those of its size, the player's latest choice wins.
 * Otherwise it is the one whose bag holds most of the pieces. Ties go to the game of the last screenshot, then to
 * rules like another app's, and then to the game on screen.
 * @param {Reading} reading
 * @param {Listing[]} catalog
 * @param {Settings} settings
 * @param {Listing} onScreen
 */
export function likeliestGame({ size, tray, doubtfulSlots }, catalog, settings, onScreen) {
  const games = catalog.filter(({ rules }) => rules.size === size);
  const [chosen] = settings.chosen_games.flatMap((id) => games.filter((game) => game.id === id));
  const pieces = tray.filter((_, slot) => !doubtfulSlots.includes(slot));
  /** @param {Listing} game */
  const score = (game) =>
    8 *
      game.rules.bag.reduce((sum, { picture }) => sum + pieces.filter((each) => each === picture).length, 0) +
    4 * Number(game.id === settings.setup_game) +
    2 * Number(!game.playable) +
    Number(game === onScreen);
  return chosen ?? games.sort((a, b) => score(b) - score(a))[0];
}

/**
 * Show a screenshot's board and tray beside the page's tray, or hide that place.
 * @param {Screenshot} [screenshot]
 */
export async function showPicture(screenshot) {
  byId("compare").hidden = !screenshot;
  if (screenshot === shown) return;
  shown = screenshot;
  if (!screenshot) return;
  const image = await createImageBitmap(screenshot.file).catch(() => null);
  if (screenshot !== shown) return image?.close();
  if (!image) return void (byId("compare").hidden = true);
  const { bounds } = screenshot;
  const [width, height] = [bounds.width * image.width, bounds.height * image.height];
  for (const canvas of document.querySelectorAll("canvas")) {
    [canvas.width, canvas.height] = [WIDTH, (WIDTH * height) / width];
    const [left, top] = [bounds.left * image.width, bounds.top * image.height];
    canvas.getContext("2d")?.drawImage(image, left, top, width, height, 0, 0, canvas.width, canvas.height);
  }
  image.close();
}

/**
 * Show the screenshot large, beside what was read from it.
 * @param {Draft} draft
 * @returns whether the player says that they match
 */
export async function comparePicture({ position, doubtful, doubtfulSlots }) {
  const { size } = position.rules;
  const doubts = doubtful.flatMap((cell) => {
    const [x, y] = [(cell % size) + 0.5, Math.floor(cell / size) + 0.5];
    return [shape("circle", { class: "doubt", cx: x, cy: y }), shape("text", { x, y }, "?")];
  });
  byId("as-read").replaceChildren(
    drawBoard(position.toJSON().board, doubts),
    drawTray(position, doubtfulSlots),
  );
  return (await ask("compare-dialog")) === "same";
}
