import { Position } from "../engine/position.js";
import { Adviser } from "./adviser.js";
import { randomBoardNumber } from "./board-numbers.js";
import { loadCatalog } from "./catalog.js";
import { closeDialogs } from "./dialogs.js";
import { byId, make, onClick, onKeys } from "./elements.js";
import { showHelp } from "./help.js";
import { linkTo, readLink } from "./links.js";
import { Match } from "./match.js";
import { notify } from "./notices.js";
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
 * @import { Destination } from "./links.js"
 */

const store = new Store(() =>
  notify("Storage is full or blocked, so this game cannot be saved. You can still play."),
);
const preferences = new Preferences(store);
const services = { adviser: new Adviser(), sound: new Sound() };
/** @type {Map<Listing, Match>} kept here too, so that switching games loses nothing when storage is blocked */
const matches = new Map();
const catalog = await loadCatalog();
let current = catalog.find(({ id }) => id === preferences.current.game) ?? catalog[0];
let screen = new AbortController();

/** @param {Destination} destination */
function go({ listing, boardNumber, position }) {
  screen.abort();
  screen = new AbortController();
  current = listing;
  closeDialogs();
  showTitle();
  byId("board").setAttribute("aria-describedby", position ? "setup-keys" : "keys");
  if (position) return void new SetupScreen(listing, position, services, screen.signal);
  const match = matches.get(listing) ?? new Match(listing, boardNumber ?? randomBoardNumber(), store, notify);
  matches.set(listing, match);
  match.catchUp();
  preferences.change({ game: listing.id });
  const play = new PlayScreen(match, services, screen.signal);
  if (boardNumber) play.visit(boardNumber);
}

function followLink() {
  /** @type {Destination} */
  let destination = { listing: current };
  try {
    destination = readLink(location.search, catalog, current);
  } catch (error) {
    notify(`That link cannot be opened: ${causeOf(error)}.`);
  }
  go(destination);
}

function showTitle() {
  document.title = byId("title").textContent = current.rules.title;
  [...byId("games").children].forEach((tab, index) => (tab.ariaPressed = String(catalog[index] === current)));
  // Once the page is laid out. A phone has room for only two of the tabs.
  const chosen = byId("games").children[catalog.indexOf(current)];
  requestAnimationFrame(() => chosen?.scrollIntoView({ block: "nearest", inline: "center" }));
}

/** @param {Listing} listing */
function gameTab(listing) {
  const tab = make("button", { type: "button" }, listing.rules.title);
  tab.addEventListener("click", () => {
    const settingUp = document.body.dataset.screen === "setup";
    if (listing !== current) go({ listing, position: settingUp ? new Position(listing.rules) : undefined });
  });
  return tab;
}

if (catalog.length > 1) byId("games").append(...catalog.map(gameTab));
onClick("set-up", () => {
  // An entry in the history, so that a phone's back button returns to the game.
  history.pushState("from the game", "", linkTo({ listing: current, position: new Position(current.rules) }));
  followLink();
  byId("leave").focus();
});
onClick("leave", () => (history.state ? history.back() : go({ listing: current })));
onClick("help", () => showHelp(current.rules));
onKeys({ "?": () => byId("help").click() });
window.addEventListener("popstate", followLink);
connectSwitches(preferences, services.sound);
const opened = location.href;
followLink();
keepOffline(store, opened);
