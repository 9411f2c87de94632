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
 */

/** @returns {Promise<Listing[]>} */
export async function loadCatalog() {
  const address = new URL("../site.json", import.meta.url);
  const response = await fetch(address);
  if (!response.ok) throw new Error(`site.json could not be loaded (${response.status})`);
  /** @type {{ games: (Omit<Listing, "rules"> & { rules: import("../engine/rules.js").RulesData })[] }} */
  const { games } = await response.json();
  return Promise.all(
    games.map(async (game) => ({
      ...game,
      rules: await Rules.load(game.rules),
      weights: new URL(game.weights, address).href,
    })),
  );
}
