import { Adviser } from "./adviser.js";
import { randomBoardNumber } from "./board-numbers.js";
import { loadCatalog } from "./catalog.js";
import { closeDialogs } from "./dialogs.js";
import { guardAgainstDoubleTaps } from "./double-taps.js";
import { Drafts, isBlank } from "./drafts.js";
import { byId, make, onClick, onKeys } from "./elements.js";
import { showHelp } from "./help.js";
import { readLink } from "./links.js";
import { Match } from "./match.js";
import { clearNotices, notify, withdraw } from "./notices.js";
import { keepOffline } from "./offline.js";
import { PlayScreen } from "./play-screen.js";
import { Preferences } from "./preferences.js";
import { SetupScreen } from "./setup-screen.js";
import { Sound } from "./sound.js";
import { Store } from "./store.js";
import { connectSwitches } from "./switches.js";
import { causeOf } from "./words.js";

/**
 * @import { Listing } from "./catalog.js"
 * @import { Draft } from "./drafts.js"
 * @typedef {typeof services} Services what every screen may use
 */

const UNSAVED = "Storage is full or blocked, so this game cannot be saved. You can still play.";

const store = new Store({
  onSaving: (saved) => (saved ? withdraw(UNSAVED) : notify(UNSAVED, { lasting: true })),
  onDamage: (what) =>
    notify(`The ${what} is damaged or from a newer release. It has been set aside.`, { lasting: true }),
});
const preferences = new Preferences(store);
const catalog = await loadCatalog();
const services = { adviser: new Adviser(), sound: new Sound(), preferences, catalog, setUp };
const allDrafts = catalog.map((listing) => new Drafts(listing));
const draftsOf = (/** @type {Listing} */ listing) => allDrafts[catalog.indexOf(listing)];
let current = catalog.find(({ id }) => id === preferences.current.game) ?? catalog[0];
let screen = new AbortController();

/**
 * @param {Listing} listing
 * @param {number} [boardNumber] of a link
 */
function play(listing, boardNumber) {
  const signal = newScreen(listing, "keys");
  const match = new Match(listing, boardNumber ?? randomBoardNumber(), store);
  preferences.change({ game: listing.id });
  const { menus } = new PlayScreen(match, services, signal);
  if (boardNumber) menus.visit(boardNumber);
}

/**
 * @param {Listing} listing
 * @param {Draft} [draft] by default, the one that was left there
 */
function setUp(listing, draft) {
  if (draft) draftsOf(listing).add(draft);
  new SetupScreen(listing, draftsOf(listing), services, newScreen(listing, "setup-keys"));
}

/**
 * End the screen that is up.
 * @param {Listing} listing the game of the next one
 * @param {string} keys the id of the text that explains its keys
 * @returns {AbortSignal} for the end of the next one
 */
function newScreen(listing, keys) {
  screen.abort();
  screen = new AbortController();
  current = listing;
  closeDialogs();
  clearNotices();
  showTitle();
  byId("board").setAttribute("aria-describedby", keys);
  return screen.signal;
}

function followLink() {
  let destination;
  try {
    destination = readLink(location.search, catalog, current);
  } catch (error) {
    play(current);
    return notify(`That link cannot be opened: ${causeOf(error)}.`);
  }
  const { listing, boardNumber, position } = destination;
  if (!position) return play(listing, boardNumber);
  draftsOf(listing).open(position);
  setUp(listing);
}

function showTitle() {
  document.title = byId("title").textContent = current.rules.title;
  [...byId("games").children].forEach((tab, index) => (tab.ariaPressed = String(catalog[index] === current)));
  // Once the page is laid out. A phone has room for only two of the tabs.
  const chosen = byId("games").children[catalog.indexOf(current)];
  requestAnimationFrame(() => chosen?.scrollIntoView({ block: "nearest", inline: "center" }));
}

/**
 * Each game keeps its own set-up position. One that has none takes this one, if its board has the same size.
 * @param {Listing} listing
 */
function switchTo(listing) {
  if (listing === current) return;
  if (document.body.dataset.screen !== "setup") return play(listing);
  const [here, there] = [draftsOf(current).current, draftsOf(listing).current];
  const { board, tray } = here.position;
  const carried =
    isBlank(there.position) && !isBlank(here.position) && listing.rules.size === current.rules.size;
  setUp(
    listing,
    carried ? { ...here, from: current, position: there.position.with({ board, tray }) } : undefined,
  );
}

/** @param {Listing} listing */
function gameTab(listing) {
  const tab = make("button", { type: "button" }, listing.rules.title);
  tab.addEventListener("click", () => switchTo(listing));
  return tab;
}

if (catalog.length > 1) byId("games").append(...catalog.map(gameTab));
onClick("set-up", () => {
  // An entry in the history, so that a phone's back button returns to the game.
  history.pushState("from the game", "");
  setUp(current);
  byId("leave").focus();
});
onClick("leave", () => (history.state ? history.back() : play(current)));
onClick("help", () => showHelp(current));
onKeys({ "?": () => byId("help").click() });
window.addEventListener("popstate", followLink);
services.sound.wakeOnTaps();
guardAgainstDoubleTaps();
connectSwitches(preferences, services.sound);
const opened = location.href;
followLink();
keepOffline(store, opened);
