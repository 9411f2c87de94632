const IN_NODE = Boolean(/** @type {any} */ (globalThis).process?.versions?.node);
/** Not written in the `import`, where a bundler would try to follow it. */
const FILE_SYSTEM = "node:fs/promises";

/**
 * The bytes at an address, inflated if it ends in `.zlib`: many hosts would not compress such a file themselves.
 * In Node, which cannot fetch a file, the address may also be a path.
 * @param {string | URL} address
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(address, isCompressed = String(address).endsWith(".zlib")) {
  const bytes = await read(String(address));
  if (!isCompressed) return bytes;
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const inflated = await new Response(stream).arrayBuffer().catch((cause) => {
    throw new Error(`${address} is damaged`, { cause });
  });
  return new Uint8Array(inflated);
}

/** @type {(name: string) => Promise<Uint8Array<ArrayBuffer>>} */
async function read(name) {
  if (IN_NODE && !/^(https?|data|blob):/i.test(name)) {
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ FILE_SYSTEM);
    return readFile(name.startsWith("file:") ? new URL(name) : name);
  }
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
