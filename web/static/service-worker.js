// Keeps one release of the site in the cache, whole, so that it loads with no network.

/** Python fills this in: a hash of all the files, and their paths. Any change makes a new worker. */
const RELEASE = { hash: "", files: [""] };

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// Sites on one host share their caches, so a cache's name says whose it is.
const PREFIX = `blockenv ${scope} `;
const CACHE = PREFIX + RELEASE.hash;
const ADDRESSES = RELEASE.files.map((path) => new URL(path, scope).href);

/** Fails as a whole if any file is missing, which leaves the previous release in charge. */
async function install() {
  const responses = await Promise.all(ADDRESSES.map(download));
  const cache = await caches.open(CACHE);
  await Promise.all(responses.map((response, index) => cache.put(ADDRESSES[index], response)));
  await worker.skipWaiting();
}

/** @param {string} address */
async function download(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  // Copied, because some hosts redirect index.html, and a page may not be served from a redirected response.
  const type = response.headers.get("Content-Type") ?? "application/octet-stream";
  return new Response(await response.blob(), { headers: { "Content-Type": type } });
}

async function activate() {
  const stale = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname === scope ? `${scope}index.html` : origin + pathname;
  if (event.request.method !== "GET" || !ADDRESSES.includes(address)) return;
  event.respondWith(
    caches.match(address, { cacheName: CACHE }).then((cached) => cached ?? fetch(event.request)),
  );
});
