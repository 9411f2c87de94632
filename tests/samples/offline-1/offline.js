import { notify } from "./notices.js";

/**
 * Keep the site in the browser's cache, and move to a new release as soon as it has been fetched.
 * @param {import("./store.js").Store} store
 * @param {string} opened the link that the player came by, before the page put its own in the address bar
 */
export function keepOffline(store, opened) {
  const shown = location.href;

  function reload() {
    // The releases may offer different games, so the new one must read the player's link, not this one's.
    if (location.href === shown) history.replaceState(history.state, "", opened);
    location.reload();
  }

  try {
    const workers = navigator.serviceWorker;
    let cached = workers.controller !== null;
    workers.addEventListener("controllerchange", () => {
      if (cached && store.saved) reload();
      else if (cached) notify("A new release is ready. Reload the page after this game.", { lasting: true });
      cached = true;
    });
    const registered = workers.register("service-worker.js", { updateViaCache: "none" });
    registered.then((registration) => registration.update()).catch(() => {});
  } catch {
    // Plain HTTP and blocked storage have no service workers. The game plays, but needs the network to load.
  }
}
