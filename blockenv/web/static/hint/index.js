// The hint, for any page, worker or Node program. `api.d.ts` describes it.

import { hintFor } from "./loading.js";

export { loadHint } from "./loading.js";

/** @type {typeof import("./api.d.ts").hint} */
export async function hint(position, weights, options) {
  return (await hintFor(position, weights, options))(position);
}
