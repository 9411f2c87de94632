const IN_NODE = Boolean(/** @type {any} */ (globalThis).process?.versions?.node);
/** Not written in the `import`, where a bundler would try to follow it. */
const FILE_SYSTEM = "node:fs/promises";

/**
 * The bytes at an address. In Node, which cannot fetch a file, it may also be a path.
 * @param {string | URL} address
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function download(address) {
  const name = String(address);
  if (IN_NODE && !/^(https?|data|blob):/i.test(name)) {
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ FILE_SYSTEM);
    return readFile(name.startsWith("file:") ? new URL(name) : name);
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
