// The page's entry: loads the games, and switches between the play screen and Set up.

import { Adviser } from "./adviser.js";
import { randomBoardNumber } from "./board-numbers.js";
import { loadCatalog } from "./catalog.js";
import { closeDialogs } from "./dialogs.js";
import { guardAgainstDoubleTaps } from "./double-taps.js";
import { Drafts } from "./drafts.js";
import { byId, make, onClick, onKeys } from "./elements.js";
import { showHelp } from "./help.js";
import { readLink } from "./links.js";
import { Match } from "./match.js";
import { clearNotices, notify, withdraw } from "./notices.js";
import { keepFile, keepOffline } from "./offline.js";
import { onPicture } from "./pictures.js";
import { PlayScreen } from "./play-screen.js";
import { connectSwitches, Preferences } from "./preferences.js";
import { SetupScreen } from "./setup-screen.js";
import { Sound } from "./sound.js";
import { Store } from "./store.js";
import { causeOf, UNSAVED } from "./words.js";

/**
 * @import { Listing } from "./catalog.js"
 *
 * @typedef {object} Services what every screen may use
 * @property {Listing[]} catalog
 * @property {Adviser} adviser
 * @property {Sound} sound
 * @property {Preferences} preferences
 * @property {(listing: Listing) => Drafts} draftsOf
 * @property {(listing: Listing) => SetupScreen} setUp opens Set up for a game
 */

const store = new Store({
  onSaving: (saved) => (saved ? withdraw(UNSAVED) : notify(UNSAVED, { lasting: true })),
  onDamage: (what) =>
    notify(`The ${what} is damaged or from a newer release. It has been set aside.`, { lasting: true }),
});

loadCatalog()
  .then(start, explainFailure)
  .finally(() => keepOffline(store));

/** @param {unknown} error why the games could not be loaded */
function explainFailure(error) {
  console.warn(error);
  byId("loading").className = "failed";
  byId("loading").textContent = /WebAssembly/.test(causeOf(error))
    ? "This browser cannot run the game. Update it, turn off its lockdown mode, or try another one."
    : "The game could not be loaded. Check your connection, and reload the page.";
}

/** @param {Listing[]} catalog */
function start(catalog) {
  const preferences = new Preferences(store);
  const sound = new Sound();
  const setGoal = connectSwitches(preferences, sound);
  const drafts = catalog.map((listing) => new Drafts(listing));
  const draftsOf = (/** @type {Listing} */ listing) => drafts[catalog.indexOf(listing)];
  /** @type {Services} */
  const services = { catalog, adviser: new Adviser(), sound, preferences, draftsOf, setUp };
  const playable = catalog.filter((listing) => listing.playable);
  const lastPlayed = () => playable.find(({ id }) => id === preferences.current.game) ?? playable[0];
  let current = lastPlayed();
  let screen = new AbortController();
  /** @type {SetupScreen | null} */
  let setupScreen = null;

  /**
   * @param {Listing} listing
   * @param {number} [boardNumber] of a link
   */
  function play(listing, boardNumber) {
    const signal = newScreen(listing, "keys", "How to play");
    const match = new Match(listing, boardNumber ?? randomBoardNumber(), store);
    preferences.change({ game: listing.id });
    const { menus } = new PlayScreen(match, services, signal);
    if (boardNumber) menus.visit(boardNumber);
  }

  /** @param {Listing} listing */
  function setUp(listing) {
    const signal = newScreen(listing, "setup-keys", "Using Set up");
    keepFile(listing.weights);
    return (setupScreen = new SetupScreen(listing, services, signal));
  }

  /** Go from the play screen to Set up, in the game that was last chosen there. */
  function enterSetup() {
    // An entry in the history, so that a phone's back button returns to the game.
    history.pushState("from the game", "");
    return setUp(catalog.find(({ id }) => id === preferences.current.setup_game) ?? current);
  }

  /**
   * End the screen that is up, and prepare the page for the next.
   * @param {Listing} listing the next screen's game
   * @param {string} keys the id of the text that explains its keys
   * @param {string} help the title of its help
   * @returns {AbortSignal} aborts when that screen ends
   */
  function newScreen(listing, keys, help) {
    screen.abort();
    screen = new AbortController();
    setupScreen = null;
    current = listing;
    closeDialogs();
    clearNotices();
    document.title = byId("title").textContent = listing.rules.title;
    byId("help").ariaLabel = byId("help-title").textContent = help;
    byId("help").title = `${help} (?)`;
    byId("board").setAttribute("aria-describedby", keys);
    tabs.forEach((tab, index) => (tab.ariaPressed = String(playable[index] === listing)));
    // Once the page is laid out. A phone has room for only two of the tabs.
    const chosen = tabs[playable.indexOf(listing)];
    requestAnimationFrame(() => chosen?.scrollIntoView({ block: "nearest", inline: "center" }));
    return screen.signal;
  }

  function followLink() {
    let destination;
    try {
      destination = readLink(location.search, catalog, lastPlayed());
    } catch (error) {
      play(lastPlayed());
      return notify(`That link cannot be opened: ${causeOf(error)}.`);
    }
    const { listing, boardNumber, position, goal } = destination;
    if (goal && goal !== preferences.current.goal) setGoal(goal);
    if (position) draftsOf(listing).open(position);
    if (position || !listing.playable) setUp(listing);
    else play(listing, boardNumber);
  }

  const tabs = playable.map((listing) => {
    const tab = make("button", { type: "button" }, listing.rules.title);
    tab.addEventListener("click", () => listing === current || play(listing));
    return tab;
  });
  if (tabs.length > 1) byId("games").append(...tabs);
  byId("change-game").hidden = catalog.length === 1;
  onClick("set-up", () => {
    enterSetup();
    byId("leave").focus();
  });
  onClick("leave", () => (history.state ? history.back() : play(current.playable ? current : lastPlayed())));
  onClick("help", () => showHelp(current));
  onKeys({ "?": () => byId("help").click() });
  onPicture((file) => (setupScreen ?? enterSetup()).read(file));
  window.addEventListener("popstate", followLink);
  sound.wakeOnTaps();
  guardAgainstDoubleTaps();
  followLink();
}
