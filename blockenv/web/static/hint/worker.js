// Answers each `WorkerRequest` with a `WorkerAnswer`, as `api.d.ts` describes them.

import { hintFor } from "./loading.js";

/** @import { WorkerAnswer, WorkerRequest } from "./api.d.ts" */

/** @type {(request: WorkerRequest) => Promise<WorkerAnswer>} */
async function answer({ id, position, weights, goal, effort, after, judge }) {
  try {
    const hint = await hintFor(position, weights, { goal, effort });
    if (judge !== undefined) return { id, judgement: hint.judge(position, judge) };
    return after === undefined ? { id, advice: hint(position) } : { id, after: hint.after(position, after) };
  } catch (error) {
    return { id, error: error instanceof Error ? error.message : String(error) };
  }
}

addEventListener("message", async ({ data }) => postMessage(await answer(data ?? {})));
