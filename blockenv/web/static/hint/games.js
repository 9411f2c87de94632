/**
 * The address of each game's weights, by its name. Python lists them as it serves or exports this file,
 * each in the form that makes a bundler take the file along.
 * @type {Map<string, URL>}
 */
export const WEIGHTS = new Map([]);
