// The core: Python's engine and search, compiled to WebAssembly by `make core`.

import { fromBase85, inflate } from "./files.js";
import { view, write } from "./records.js";

/**
 * @import { Layout } from "./records.js"
 * @typedef {Record<string, any>} Tables what `tables` in `web/core/entries.py` returns
 * @typedef {{ module: WebAssembly.Module, tables: Tables }} Compiled
 */

/** The export writes `core.wasm` here, compressed. Only a script is taken along by every bundler and host. */
const PACKED_CORE = "$core";
const PAGE_BYTES = 65536;

/** @type {Promise<Compiled> | undefined} */
let compiling;

async function compile() {
  const cannotRun = "this browser cannot run the hint or the game, which need WebAssembly with SIMD";
  if (!globalThis.WebAssembly || !globalThis.DecompressionStream) throw new Error(cannotRun);
  const bytes = await inflate(fromBase85(PACKED_CORE));
  if (!WebAssembly.validate(bytes)) throw new Error(cannotRun);
  const module = await WebAssembly.compile(bytes).catch((cause) => {
    throw new Error("the page's Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src", {
      cause,
    });
  });
  const [section] = WebAssembly.Module.customSections(module, "blockenv");
  return { module, tables: JSON.parse(new TextDecoder().decode(section)) };
}

/** The core's functions with a memory of their own, which holds one of each record that they take. */
export class Core {
  /** @type {any} */
  #exports;
  #memory;
  /** @type {Map<string, { address: number, size: number, layout: Layout }>} */
  #records = new Map();
  /** @type {Map<string, any>} */
  #views = new Map();

  static async start() {
    const { module, tables } = await (compiling ??= compile());
    return new Core(await WebAssembly.instantiate(module), tables);
  }

  /**
   * @param {WebAssembly.Instance} instance
   * @param {Tables} tables
   */
  constructor(instance, tables) {
    this.tables = tables;
    this.#exports = instance.exports;
    const { memory } = this.#exports;
    let end = memory.buffer.byteLength;
    for (const [name, { size, layout }] of Object.entries(tables.records)) {
      this.#records.set(name, { address: end, size, layout });
      end += Math.ceil(size / PAGE_BYTES) * PAGE_BYTES;
    }
    memory.grow((end - memory.buffer.byteLength) / PAGE_BYTES);
    this.#memory = new DataView(memory.buffer);
  }

  /** @type {(name: string) => { address: number, size: number, layout: Layout }} */
  #record = (name) => /** @type {any} */ (this.#records.get(name));

  /**
   * Replace a record. What `value` leaves out is zero.
   * @param {string} name
   * @param {object} value
   */
  write(name, value) {
    const { address, size, layout } = this.#record(name);
    new Uint8Array(this.#memory.buffer, address, size).fill(0);
    write(this.#memory, address, layout, value);
  }

  /**
   * A view of a record, whose fields follow the memory.
   * @param {string} name
   */
  view(name) {
    const { address, layout } = this.#record(name);
    if (!this.#views.has(name)) this.#views.set(name, view(this.#memory, address, layout));
    return this.#views.get(name);
  }

  /**
   * Boards of up to 64 cells get a function's faster copy, where it has one.
   * @param {string} name a function of `web/core/entries.py`
   */
  run(name) {
    /** @type {string[]} */
    const records = this.tables.arguments[name];
    const narrow = this.view("game").rules.size <= 8 && this.#exports[`${name}_64`];
    (narrow || this.#exports[name])(...records.map((each) => this.#record(each).address));
  }
}
