/**
 * For each exported game's name, a function that imports its weights. The export lists them here.
 * A bundler for browsers reads `weights/bundled.js` in place of this file.
 * @type {Map<string, () => Promise<{ default: string }>>}
 */
export const WEIGHTS = new Map([]);
