// These files compute what Python's `agents/features/` does, file for file, and the features are described there.
// A Float32Array rounds what is stored in it, and `Math.fround` rounds each step between, so the bits agree.

/** No layer of a network is wider, the features included. */
export const MOST_INPUTS = 384;

/** The features of the position being rated. Each `write…` function fills a stretch, and gives the index after it. */
export const features = new Float32Array(MOST_INPUTS);

/**
 * 1 for none, 1/2 for one, 1/3 for two.
 * @param {number} amount
 */
export const scarcity = (amount) => Math.fround(1 / (amount + 1));
