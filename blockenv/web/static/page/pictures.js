// Screenshots for Set up: receiving them, reading them, choosing their game and showing them.

import { turned } from "../engine/piece.js";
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
/** How far, out of 255, saving a screenshot may move each channel of a colour. */
const COLOUR_SLACK = 4;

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
 * Read a screenshot as the game that it most likely shows. Rejects with a sentence for the player.
 *
 * A picture of this page shows one of its playable games. Among the games of its size, the player's latest choice
 * wins. Otherwise it is the one whose tray and bag hold most of the pieces. Ties go to the fewest empty slots, then to
 * the game last set up or played, then to rules like another app's, and then to the game on screen.
 * @param {File} file
 * @param {Listing[]} catalog
 * @param {Settings} settings
 * @param {Listing} onScreen
 */
export async function readPicture(file, catalog, settings, onScreen) {
  const { readScreenshot } = await import("../screenshot/index.js").catch(() => {
    throw new Error("The screenshot reader could not be loaded. Check your connection, and reload the page.");
  });
  const sizes = [...new Set(catalog.map(({ rules }) => rules.size))];
  /** @type {{ listing: Listing, reading: Reading }[]} */
  const candidates = [];
  for (const traySize of new Set(catalog.map(({ rules }) => rules.traySize))) {
    const reading = await readScreenshot(file, { sizes, traySize });
    const games = catalog.filter(({ rules }) => rules.size === reading.size && rules.traySize === traySize);
    candidates.push(...games.map((listing) => ({ listing, reading })));
  }
  const playable = candidates.filter(({ listing }) => listing.playable);
  const ours = playable.length > 0 && (await showsThisPage({ file, bounds: playable[0].reading.bounds }));
  const games = ours ? playable : candidates;
  const [chosen] = settings.chosen_games.flatMap((id) => games.filter(({ listing }) => listing.id === id));
  /** @param {{ listing: Listing, reading: Reading }} candidate */
  const score = ({ listing, reading: { tray, doubtfulSlots } }) => {
    const { bag, turns } = listing.rules;
    const known = bag.flatMap((piece) => turns.map((turn) => turned(piece, turn).picture));
    const sure = tray.filter(
      (picture, slot) => picture && !doubtfulSlots.includes(slot) && known.includes(picture),
    );
    return (
      40 * sure.length -
      8 * tray.filter((picture) => !picture).length +
      4 * Number(listing.id === (ours ? settings.game : settings.setup_game)) +
      2 * Number(!listing.playable) +
      Number(listing === onScreen)
    );
  };
  return { ...(chosen ?? games.sort((a, b) => score(b) - score(a))[0]), ours };
}

/**
 * Return whether a screenshot has the colours of this page's empty cells and of the gaps between them, in one theme.
 * @param {Screenshot} screenshot
 */
async function showsThisPage(screenshot) {
  const canvas = document.createElement("canvas");
  if (!(await drawScreenshot(screenshot, [canvas]))) return false;
  const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
  /** @param {string} hex such as "#1f2147" or "#fff" */
  const shareOf = (hex) => {
    const digits = hex.length > 4 ? hex : hex.replace(/\w/g, "$&$&");
    const colour = [1, 3, 5].map((at) => parseInt(digits.slice(at, at + 2), 16));
    let matches = 0;
    for (let at = 0; at < data.length; at += 4) {
      matches += Number(
        colour.every((level, channel) => Math.abs(data[at + channel] - level) <= COLOUR_SLACK),
      );
    }
    return (4 * matches) / data.length;
  };
  const style = getComputedStyle(document.documentElement);
  const [cells, gaps] = ["--empty", "--well"].map(
    (name) => style.getPropertyValue(name).match(/#\w+/g) ?? [],
  );
  return cells.some((hex, theme) => shareOf(hex) > 0.08 && shareOf(gaps[theme]) > 0.01);
}

/**
 * Draw a screenshot's board and tray on these canvases.
 * @param {Screenshot} screenshot
 * @param {HTMLCanvasElement[]} canvases
 * @param {() => boolean} isWanted asked once the picture is decoded
 * @returns whether the file could be decoded
 */
async function drawScreenshot({ file, bounds }, canvases, isWanted = () => true) {
  const image = await createImageBitmap(file).catch(() => null);
  if (!image) return false;
  const [left, top] = [bounds.left * image.width, bounds.top * image.height];
  const [width, height] = [bounds.width * image.width, bounds.height * image.height];
  for (const canvas of isWanted() ? canvases : []) {
    [canvas.width, canvas.height] = [WIDTH, (WIDTH * height) / width];
    canvas.getContext("2d")?.drawImage(image, left, top, width, height, 0, 0, canvas.width, canvas.height);
  }
  image.close();
  return true;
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
  const isWanted = () => screenshot === shown;
  const drawn = await drawScreenshot(screenshot, [...document.querySelectorAll("canvas")], isWanted);
  if (isWanted()) byId("compare").hidden = !drawn;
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
