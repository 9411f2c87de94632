// Lets the game load with no network, without ever hiding what the host serves.
//
// Each visit revalidates the files that site.json lists, and stores them together as a snapshot: one cache,
// named by their hash. A page loads all its files from one snapshot, so it never mixes two releases. No file
// is checked against the export, so a site that its owner has edited is cached like any other.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const [PAGE, CATALOG] = [`${scope}index.html`, `${scope}site.json`];

/** Sites on one host share their caches, so a cache's name says whose it is. */
const PREFIX = `blockenv ${scope} `;
/** The cache for files that are stored on first use: Set up's weights, and whatever the owner added. */
const ON_DEMAND = `${PREFIX}on demand`;
const STATIC_FILE = /\.(bin|m?js|css|woff2?|svg|png|jpe?g|webp)$/;
/** How long to wait for the host when there is a stored copy to fall back on. */
const TIMEOUT_MS = 2000;

/** @typedef {Map<string, { body: Blob, headers: Headers }>} Files by address */

worker.addEventListener("install", (event) => {
  event.waitUntil(Promise.allSettled([refresh(), worker.skipWaiting()]));
});

worker.addEventListener("activate", (event) => {
  event.waitUntil(useNewestSnapshot().then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  if (method !== "GET" || !url.startsWith(scope)) return;
  if (mode !== "navigate") event.respondWith(serveFile(event));
  else if (addressOf(url) === PAGE) event.respondWith(servePage(event));
});

// `page/offline.js` sends the addresses of files that it has used, perhaps before this worker was running.
worker.addEventListener("message", (event) => {
  /** @type {string[]} */
  const urls = event.data;
  const stored = urls.filter(isStatic).map(async (url) => {
    if (!(await caches.match(addressOf(url)))) await fetchAndStore(new Request(url));
  });
  event.waitUntil(Promise.allSettled([...stored, announceSnapshots()]));
});

/**
 * Return the host's page, or the stored one if the host is unreachable, slow or in the middle of an upload.
 * @param {FetchEvent} event
 */
async function servePage(event) {
  const live = fetch(event.request);
  const refreshed = refresh().catch(() => "failed");
  event.waitUntil(Promise.allSettled([live, refreshed]));
  const outcome = await Promise.race([refreshed, timeout()]);
  if (outcome === undefined) event.waitUntil(refreshed.then(announceSnapshots));
  if (outcome === "gone") event.waitUntil(worker.registration.unregister());
  await useNewestSnapshot();
  const stored = await fromSnapshot(PAGE);
  if (!stored) return live;
  return outcome === "current" ? live.catch(() => stored) : stored;
}

/**
 * Return a file from the snapshot, or else from the host, or else from the on-demand cache.
 * @param {FetchEvent} event
 */
async function serveFile({ request, clientId }) {
  // Only a visit to the game refreshes the snapshot, so the owner's other pages must not be served from it.
  const client = await worker.clients.get(clientId);
  const pages = client?.type === "window" ? [client] : await worker.clients.matchAll();
  if (!pages.some(({ url }) => addressOf(url) === PAGE)) return fetch(request);

  const address = addressOf(request.url);
  const precached = await fromSnapshot(address);
  if (precached) return precached;
  if (!isStatic(address)) return fetch(request);
  const stored = await caches.match(address, { cacheName: ON_DEMAND });
  const live = fetchAndStore(request);
  return stored ? ((await Promise.race([live.catch(() => stored), timeout()])) ?? stored) : live;
}

/**
 * Fetch a file, and put a copy in the on-demand cache if there is room.
 * @param {Request} request
 */
async function fetchAndStore(request) {
  const response = await fetch(request);
  const address = addressOf(request.url);
  if (isFile(address, response)) {
    const copy = response.clone();
    await caches
      .open(ON_DEMAND)
      .then((cache) => cache.put(address, copy))
      .catch(() => {});
  }
  return response;
}

/**
 * Make the newest snapshot equal to what the host serves. Rejects, and changes nothing, if the host fails.
 * @returns {Promise<"current" | "gone">} "gone" if the host no longer has the game; its caches are deleted
 */
async function refresh() {
  const files = await downloadSite();
  try {
    if (files) await storeSnapshot(files);
    else await deleteCaches(await ownCaches());
  } catch {
    // Storage is full. An old snapshot would hide the new release, so the game goes without one.
    await deleteCaches(await ownCaches());
  }
  return files ? "current" : "gone";
}

/**
 * Download the game's files, leaving out any that the owner has removed.
 * @returns {Promise<Files | null>} null if the host has moved the game, or has another site in its place
 */
async function downloadSite() {
  const response = await revalidate(CATALOG, "manual");
  const body = await response.blob();
  const catalog = await new Response(body).json().catch(() => null);
  if (catalog?.made_by !== "blockenv") return null;

  /** @type {Files} */
  const files = new Map();
  /** @type {string[]} */
  const paths = catalog.files.filter((/** @type {string} */ path) => !catalog.not_precached?.includes(path));
  const addresses = paths.map((path) => new URL(path, scope).href);
  await Promise.all(
    addresses.map(async (address) => {
      const file = await revalidate(address, "follow");
      const content = { body: await file.blob(), headers: file.headers };
      if (isFile(address, file)) files.set(address, content);
    }),
  );
  const missing = addresses.filter((address) => !files.has(address));
  if (missing.length > 0 && (await importedModules(files)).some((address) => missing.includes(address))) {
    throw new Error("the host has only part of a release");
  }
  return files.set(CATALOG, { body, headers: response.headers });
}

/**
 * Fetch a file, with a conditional request if the browser has it. Rejects if the host is failing or busy.
 * @type {(address: string, redirect: RequestRedirect) => Promise<Response>}
 */
async function revalidate(address, redirect) {
  const response = await fetch(address, { cache: "no-cache", redirect });
  if (response.status >= 500 || response.status === 429) throw new Error(`${address}: ${response.status}`);
  return response;
}

/**
 * Return the address of every module that these files' scripts import statically.
 * @param {Files} files
 */
async function importedModules(files) {
  const imported = [];
  for (const [address, { body }] of files) {
    const source = address.endsWith(".js") ? await body.text() : "";
    for (const [, path] of source.matchAll(/\bfrom\s*"(\.[^"]+)"/g))
      imported.push(new URL(path, address).href);
  }
  return imported;
}

/**
 * Store files as the newest snapshot. Pages go on using the oldest until `useNewestSnapshot`.
 * @param {Files} files
 */
async function storeSnapshot(files) {
  // The page is left out of the hash, because some hosts change it in every response.
  const hashed = [...files.keys()].sort().filter((address) => address !== PAGE);
  const content = new Blob(hashed.flatMap((address) => [address, files.get(address)?.body ?? ""]));
  const name = PREFIX + new Uint32Array(await crypto.subtle.digest("SHA-256", await content.arrayBuffer()));
  const existing = await snapshots();
  const cache = await caches.open(name);
  /** @param {string} address */
  async function put(address) {
    const file = files.get(address);
    if (!file) return;
    // A new response, because a page may not be served from a redirected one, nor one with `Vary: *` cached.
    const headers = new Headers(file.headers);
    headers.delete("Vary");
    await cache.put(address, new Response(file.body, { headers }));
  }
  await put(PAGE);
  if (!existing.includes(name)) {
    await Promise.all(hashed.filter((address) => address !== CATALOG).map(put));
    await put(CATALOG); // Last, since it marks the snapshot as complete.
  }
  await deleteCaches(existing.slice(1).filter((other) => other !== name));
}

/** Return the names of the complete snapshots, oldest first. The oldest is the one in use. */
async function snapshots() {
  const names = await ownCaches();
  const catalogs = await Promise.all(names.map((cacheName) => caches.match(CATALOG, { cacheName })));
  return names.filter((_, index) => catalogs[index]);
}

/** @param {string} address */
async function fromSnapshot(address) {
  const [cacheName] = await snapshots();
  return cacheName ? caches.match(address, { cacheName }) : undefined;
}

async function useNewestSnapshot() {
  await deleteCaches((await snapshots()).slice(0, -1));
}

/** Tell the open pages which snapshot is in use and which is the newest, so that outdated ones reload. */
async function announceSnapshots() {
  const names = await snapshots();
  for (const page of await worker.clients.matchAll({ includeUncontrolled: true })) {
    if (addressOf(page.url) === PAGE) page.postMessage({ inUse: names[0], newest: names.at(-1) });
  }
}

async function ownCaches() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX));
}

/** @param {string[]} names */
function deleteCaches(names) {
  return Promise.all(names.map((name) => caches.delete(name)));
}

/**
 * Return the key under which a URL is cached: without its query, and with `index.html` spelled out.
 * @param {string} url
 */
function addressOf(url) {
  const [address] = url.split(/[?#]/);
  return address === scope ? PAGE : address;
}

/** @param {string} url */
function isStatic(url) {
  return url.startsWith(scope) && STATIC_FILE.test(addressOf(url));
}

/**
 * Return whether a response is the file itself. Some hosts answer for a missing file with a page.
 * @type {(address: string, response: Response) => boolean}
 */
function isFile(address, { ok, headers }) {
  return ok && (address.endsWith(".html") || !headers.get("Content-Type")?.startsWith("text/html"));
}

/** @returns {Promise<undefined>} */
function timeout() {
  return new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS));
}
