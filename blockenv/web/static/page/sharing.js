import { byId, make } from "./elements.js";
import { linkTo } from "./links.js";

/** @import { PlayedGame } from "./played-game.js" */

/**
 * Copy a link, and resolve to what to tell the player. A site on plain HTTP has no clipboard.
 * @param {string} link
 */
export async function copyLink(link) {
  try {
    await navigator.clipboard.writeText(link);
    return "Link copied.";
  } catch {
    return `Copy this link: ${link}`;
  }
}

/**
 * Make a dialog's Copy link and Download record act on this game.
 * @param {"boards" | "end"} dialog
 * @param {PlayedGame} played
 */
export function offerSharing(dialog, played) {
  const status = byId(`${dialog}-status`);
  const link = linkTo({ listing: played.listing, boardNumber: played.game.boardNumber });
  status.textContent = "";
  byId(`${dialog}-copy`).onclick = async () => (status.textContent = await copyLink(link));
  byId(`${dialog}-download`).onclick = () => downloadRecord(played);
}

/** @param {PlayedGame} played */
function downloadRecord({ record, listing }) {
  const file = new Blob([`${JSON.stringify(record)}\n`], { type: "application/json" });
  const href = URL.createObjectURL(file);
  make("a", { href, download: `${listing.id}-${record.board_number}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
