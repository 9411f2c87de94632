import { Rules } from "../engine/rules.js";

/**
 * One game of the site, as `site.json` lists it.
 * @typedef {object} Listing
 * @property {string} id its name in links and file names
 * @property {Rules} rules
 * @property {string} fingerprint the same for rules that play the same
 * @property {string | null} preset
 * @property {string} weights the address of its checkpoint
 * @property {string | null} borrowed_from the preset that lends its networks, if these rules have none
 * @property {boolean} playable false for a game that only Set up offers
 */

/**
 * For the presets that follow a well-known app: its name, and how a player can tell it.
 * @type {Record<string, { app: string, signs: string } | undefined>}
 */
const LOOKALIKES = {
  combo: {
    app: "Block Blast",
    signs: "A combo count grows as you clear, and lasts a few moves between clears.",
  },
  wood: { app: "Woodoku", signs: "Like sudoku: 3×3 boxes clear too, as well as rows and columns." },
  tenten: { app: "1010!", signs: "Only bars, squares and corners, and no streak." },
};

/** @param {Listing} listing */
export const lookalikeOf = ({ preset }) => LOOKALIKES[preset ?? ""];

/** @returns {Promise<Listing[]>} the playable games, and then those that only Set up offers */
export async function loadCatalog() {
  const address = new URL("../site.json", import.meta.url);
  const response = await fetch(address);
  if (!response.ok) throw new Error(`site.json could not be loaded (${response.status})`);
  const { games, setup_games: others = [] } = await response.json();
  return Promise.all(
    [...games, ...others].map(async (game) => ({
      ...game,
      rules: await Rules.load(game.rules),
      weights: new URL(game.weights, address).href,
      playable: games.includes(game),
    })),
  );
}
