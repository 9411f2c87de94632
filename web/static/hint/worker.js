// Answers `{ id, position, weights }` with `{ id, advice }` or `{ id, error }`. `weights` may be left out.

import { hint } from "./index.js";

addEventListener("message", async ({ data: { id, position, weights } }) => {
  try {
    postMessage({ id, advice: await hint(position, weights) });
  } catch (error) {
    postMessage({ id, error: error instanceof Error ? error.message : String(error) });
  }
});
