// Python's records in the core's memory, read and written as plain objects, arrays and numbers.

/**
 * How a value lies in memory: a number, by its name in DataView's methods, a list, or a record.
 * @typedef {string | { item: Layout, length: number, stride: number } | { fields: Fields }} Layout
 * @typedef {Record<string, [offset: number, layout: Layout]>} Fields
 */

/**
 * Write the fields and items that `value` has, and leave the others. Throws if one has no place.
 * @param {any} memory a DataView
 * @param {number} address
 * @param {Layout} layout
 * @param {any} value
 */
export function write(memory, address, layout, value) {
  if (typeof layout === "string") {
    memory[`set${layout}`](address, layout.startsWith("Big") ? BigInt(value) : value, true);
  } else if ("fields" in layout) {
    for (const name in value) {
      const [offset, field] = layout.fields[name];
      write(memory, address + offset, field, value[name]);
    }
  } else {
    if (value.length > layout.length) throw new RangeError(`${value.length} items are too many`);
    for (let index = 0; index < value.length; index++) {
      write(memory, address + index * layout.stride, layout.item, value[index]);
    }
  }
}

/**
 * @param {any} memory a DataView
 * @param {number} address
 * @param {Layout} layout
 * @returns {any}
 */
export function read(memory, address, layout) {
  if (typeof layout === "string") return Number(memory[`get${layout}`](address, true));
  /** @type {any} */
  const value = "fields" in layout ? {} : [];
  if ("fields" in layout) {
    for (const name in layout.fields) {
      const [offset, field] = layout.fields[name];
      value[name] = read(memory, address + offset, field);
    }
  } else {
    for (let index = 0; index < layout.length; index++) {
      value.push(read(memory, address + index * layout.stride, layout.item));
    }
  }
  return value;
}
