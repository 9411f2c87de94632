import { notify } from "./notices.js";

/**
 * Keep the site in the browser's cache, and move to a new release as soon as it has been fetched.
 * @param {import("./store.js").Store} store
 */
export function keepOffline(store) {
  try {
    const workers = navigator.serviceWorker;
    let cached = workers.controller !== null;
    workers.addEventListener("controllerchange", () => {
      if (cached && store.saved) location.reload();
      else if (cached) notify("A new release is ready. Reload the page after this game.");
      cached = true;
    });
    const registered = workers.register("service-worker.js", { updateViaCache: "none" });
    registered.then((registration) => registration.update()).catch(() => {});
  } catch {
    // Plain HTTP and blocked storage have no service workers. The game plays, but needs the network to load.
  }
}
