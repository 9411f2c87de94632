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
 * @returns {void}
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
    if (layout.stride === 1) return new Uint8Array(memory.buffer).set(value, address);
    for (let index = 0; index < value.length; index++) {
      write(memory, address + index * layout.stride, layout.item, value[index]);
    }
  }
}

/**
 * A number, an array, or an object that reads each field when it is asked for. Bytes are not copied.
 * @param {any} memory a DataView
 * @param {number} address
 * @param {Layout} layout
 * @returns {any}
 */
export function view(memory, address, layout) {
  if (typeof layout === "string") return Number(memory[`get${layout}`](address, true));
  if ("fields" in layout) {
    const fields = Object.entries(layout.fields).map(([name, [offset, field]]) => {
      const get = () => view(memory, address + offset, field);
      // A record inside never moves, so its own view is made once.
      return [name, holdsRecords(field) ? { value: get() } : { get }];
    });
    return Object.defineProperties({}, Object.fromEntries(fields));
  }
  if (layout.item === "Uint8") return new Uint8Array(memory.buffer, address, layout.length);
  const items = [];
  for (let index = 0; index < layout.length; index++) {
    items.push(view(memory, address + index * layout.stride, layout.item));
  }
  return items;
}

/** @type {(layout: Layout) => boolean} */
const holdsRecords = (layout) =>
  typeof layout !== "string" && ("fields" in layout || holdsRecords(layout.item));
