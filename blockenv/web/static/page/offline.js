// The page's side of `service-worker.js`.

import { notify } from "./notices.js";

/**
 * Start the service worker, and reload this page, at its current address, when a newer release is stored.
 * @param {{ saved: boolean }} store whether the game in play would survive a reload
 */
export function keepOffline(store) {
  /** @type {string | undefined} the snapshot that this page was loaded from */
  let loaded;
  withServiceWorkers(async (workers) => {
    workers.onmessage = ({ data: { inUse, newest } }) => {
      loaded ??= inUse;
      if (loaded === undefined || loaded === newest) return;
      if (store.saved) location.reload();
      else notify("A new release is ready. Reload the page after this game.", { lasting: true });
    };
    await workers.register("service-worker.js", { updateViaCache: "none" });
    const { active } = await workers.ready;
    active?.postMessage(performance.getEntriesByType("resource").map(({ name }) => name));
  });
}

/**
 * Store a file for offline use, if it is not stored yet.
 * @param {string} address an absolute URL on this site
 */
export function keepFile(address) {
  withServiceWorkers(async (workers) => (await workers.ready).active?.postMessage([address]));
}

/** @param {(workers: ServiceWorkerContainer) => Promise<void>} use */
async function withServiceWorkers(use) {
  try {
    await use(navigator.serviceWorker);
  } catch {
    // Plain HTTP and blocked storage have no service workers. The game plays, but needs the network to load.
  }
}
