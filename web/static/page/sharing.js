import { make } from "./elements.js";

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

/** @param {import("./match.js").Match} match */
export function downloadRecord({ record, listing }) {
  const file = new Blob([`${JSON.stringify(record)}\n`], { type: "application/json" });
  const href = URL.createObjectURL(file);
  make("a", { href, download: `${listing.id}-${record.board_number}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
