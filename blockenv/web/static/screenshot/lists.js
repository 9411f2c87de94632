// Summing up, ranking and grouping lists.

/**
 * The value with this share of the others below it.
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

/** @type {<T>(items: T[], worth: (item: T) => number) => T[]} */
export const bestFirst = (items, worth) =>
  items
    .map((item) => ({ item, value: worth(item) }))
    .sort((a, b) => b.value - a.value)
    .map(({ item }) => item);

/**
 * Items in groups, so that any two that touch are in the same one.
 * @template T
 * @param {T[]} items
 * @param {(a: T, b: T) => boolean} touch
 */
export function linked(items, touch) {
  /** @type {T[][]} */
  let groups = [];
  for (const item of items) {
    const near = groups.filter((group) => group.some((other) => touch(item, other)));
    groups = [...groups.filter((group) => !near.includes(group)), [item, ...near.flat()]];
  }
  return groups;
}
