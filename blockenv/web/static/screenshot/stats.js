// Statistics, ranking and clustering of short lists.

/**
 * Return the value that has this share of the others below it.
 * @type {(values: number[], share: number) => number}
 */
export const quantile = (values, share) =>
  Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];

/** @param {number[]} values */
export const median = (values) => quantile(values, 0.5);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values 0 if there are none */
export const mean = (values) => sum(values) / (values.length || 1);

/** @param {number} count */
export const range = (count) => [...Array(count).keys()];

/**
 * Return the items sorted by a score, highest first.
 * @type {<T>(items: T[], score: (item: T) => number) => T[]}
 */
export const rankBy = (items, score) =>
  items
    .map((item) => ({ item, value: score(item) }))
    .sort((a, b) => b.value - a.value)
    .map(({ item }) => item);

/**
 * Single-linkage clustering: return groups in which any two items that touch are together.
 * @template T
 * @param {T[]} items
 * @param {(a: T, b: T) => boolean} touch
 */
export function cluster(items, touch) {
  /** @type {T[][]} */
  let groups = [];
  for (const item of items) {
    const near = groups.filter((group) => group.some((other) => touch(item, other)));
    groups = [...groups.filter((group) => !near.includes(group)), [item, ...near.flat()]];
  }
  return groups;
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
