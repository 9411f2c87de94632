// The bytes of the core and the weights, from a script that holds them or from an address.

const IN_NODE = Boolean(/** @type {any} */ (globalThis).process?.versions?.node);
/** Not written in the `import`, where a bundler would try to follow it. */
const FILE_SYSTEM = "node:fs/promises";
const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/** @param {string} text what Python's `base64.b85encode` wrote: five digits for every four bytes */
export function fromBase85(text) {
  const words = new DataView(new ArrayBuffer(Math.ceil(text.length / 5) * 4));
  for (let start = 0; start < text.length; start += 5) {
    let word = 0;
    for (let at = start; at < start + 5; at++) word = word * 85 + DIGITS.indexOf(text[at] ?? "~");
    words.setUint32((start / 5) * 4, word);
  }
  return new Uint8Array(words.buffer, 0, Math.floor((text.length * 4) / 5));
}

/**
 * In Node, which cannot fetch a file, the address may also be a path.
 * @param {string} address
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(address) {
  if (IN_NODE && !/^(https?|data|blob):/i.test(address)) {
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ FILE_SYSTEM);
    return readFile(address.startsWith("file:") ? new URL(address) : address);
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  return address.endsWith(".zlib.bin") ? unpackWeights(bytes) : bytes;
}

/** @param {Uint8Array<ArrayBuffer>} packed a checkpoint's even bytes and then its odd ones, compressed */
export async function unpackWeights(packed) {
  const bytes = await inflate(packed);
  const evens = Math.ceil(bytes.length / 2);
  return bytes.map((_, at) => bytes[(at % 2) * evens + (at >> 1)]);
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
export async function inflate(bytes) {
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  const inflated = await new Response(stream).arrayBuffer().catch((cause) => {
    throw new Error("a file of the export is damaged", { cause });
  });
  return new Uint8Array(inflated);
}
