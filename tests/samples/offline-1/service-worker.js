// Keeps one release of the site in the cache, whole, so that it loads with no network.

/**
 * Python fills this in: a hash of all the files, and each one's own by path. Any change makes a new worker.
 * @type {{ hash: string, files: Record<string, string> }}
 */
const RELEASE = { hash: "", files: {} };

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// Sites on one host share their caches, so a cache's name says whose it is.
const PREFIX = `blockenv ${scope} `;
const CACHE = PREFIX + RELEASE.hash;
const HASHES = new Map(
  Object.entries(RELEASE.files).map(([path, hash]) => [new URL(path, scope).href, hash]),
);

/** Cache the files that are not there yet: all of them or, if any is missing or wrong at the host, none. */
async function fill() {
  const found = await Promise.all([...HASHES.keys()].map(cached));
  const missing = [...HASHES.keys()].filter((_, index) => !found[index]);
  const responses = await Promise.all(missing.map(download));
  const cache = await caches.open(CACHE);
  await Promise.all(responses.map((response, index) => cache.put(missing[index], response)));
}

/** @param {string} address */
function cached(address) {
  return caches.match(address, { cacheName: CACHE });
}

/** @param {string} address */
async function download(address) {
  // The hash catches a host that answers for a missing file with a page of its own.
  const response = await fetch(address, { cache: "no-cache", integrity: HASHES.get(address) });
  // Copied, because some hosts redirect index.html, and a page may not be served from a redirected response.
  const type = response.headers.get("Content-Type") ?? "application/octet-stream";
  return new Response(await response.blob(), { headers: { "Content-Type": type } });
}

async function activate() {
  const stale = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

// An install that fails leaves the previous release in charge.
worker.addEventListener("install", (event) => event.waitUntil(fill().then(() => worker.skipWaiting())));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname === scope ? `${scope}index.html` : origin + pathname;
  if (event.request.method !== "GET" || !HASHES.has(address)) return;
  event.respondWith(cached(address).then((response) => response ?? fetch(event.request)));
  // A browser short of space empties caches. If this visit cannot refill it, the next one tries.
  if (event.request.mode === "navigate") event.waitUntil(fill().catch(() => {}));
});
