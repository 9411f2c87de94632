const PREFIX = "blockenv:";

/** The browser's local storage, which may be full or blocked. The game goes on either way. */
export class Store {
  /** @type {Set<string>} keys whose last write failed */
  #unsaved = new Set();
  #onTrouble;

  /** @param {() => void} onTrouble called when saving stops working */
  constructor(onTrouble) {
    this.#onTrouble = onTrouble;
  }

  /** Whether everything written so far would survive a reload. */
  get saved() {
    return this.#unsaved.size === 0;
  }

  /** @param {string} key */
  read(key) {
    try {
      return localStorage.getItem(PREFIX + key);
    } catch {
      return null;
    }
  }

  /**
   * @param {string} key
   * @param {string} text
   * @returns {boolean} whether it was stored
   */
  write(key, text) {
    try {
      localStorage.setItem(PREFIX + key, text);
      this.#unsaved.delete(key);
      return true;
    } catch {
      if (this.saved) this.#onTrouble();
      this.#unsaved.add(key);
      return false;
    }
  }

  /**
   * Move an entry that cannot be read to a key where nothing will overwrite it.
   * @param {string} key
   */
  setAside(key) {
    const text = this.read(key);
    if (text !== null && this.write(`set-aside:${key}:${Date.now()}`, text))
      localStorage.removeItem(PREFIX + key);
  }
}
