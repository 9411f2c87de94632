const PREFIX = "blockenv:";

/**
 * @typedef {object} Reporter
 * @property {(saved: boolean) => void} onSaving called when saving stops working, and when it works again
 * @property {(what: string) => void} onDamage called when an entry is set aside
 */

/** The browser's local storage, which may be full or blocked. The game goes on either way. */
export class Store {
  /** @type {Map<string, { text: string | null, over: string | null }>} refused writes, oldest first, and what each was to replace */
  #unsaved = new Map();
  #reporter;
  #askedToPersist = false;

  /** @param {Reporter} reporter */
  constructor(reporter) {
    this.#reporter = reporter;
  }

  /** Whether everything written so far would survive a reload. */
  get saved() {
    return this.#unsaved.size === 0;
  }

  /**
   * Return what was written last, by this tab or another, even if storage refused it.
   * @param {string} key
   */
  read(key) {
    const [text, unsaved] = [stored(key), this.#unsaved.get(key)];
    return unsaved?.over === text ? unsaved.text : text;
  }

  /**
   * Store a value as JSON. Writes reach storage in order, so that none replaces a game whose copy was refused.
   * @param {string} key
   * @param {unknown} value
   */
  write(key, value) {
    const { saved } = this;
    this.#unsaved.delete(key);
    this.#unsaved.set(key, { text: JSON.stringify(value), over: stored(key) });
    // Earlier refusals are tried again too, unless another tab has written there since.
    for (const [each, { text, over }] of this.#unsaved) {
      if (over !== stored(each) || (text !== null && store(each, text))) this.#unsaved.delete(each);
      else if (text !== null) break;
    }
    if (this.saved !== saved) this.#reporter.onSaving(this.saved);
  }

  /** Ask the browser never to clear this site's storage by itself. It may refuse. */
  persist() {
    if (!this.#askedToPersist) navigator.storage?.persist?.().catch(() => {});
    this.#askedToPersist = true;
  }

  /**
   * Return an entry, or null if there is none. One that cannot be read moves to a key where nothing will overwrite it.
   * @template Value
   * @param {string} key
   * @param {string} what its name for the player
   * @param {(data: any) => Value} check throws if the entry's JSON is not what it should be
   */
  load(key, what, check) {
    const text = this.read(key);
    if (text === null) return null;
    try {
      return check(JSON.parse(text));
    } catch {
      if (store(`set-aside:${key}:${Date.now()}`, text)) localStorage.removeItem(PREFIX + key);
      else this.#unsaved.set(key, { text: null, over: text });
      this.#reporter.onDamage(what);
      return null;
    }
  }
}

/** @param {string} key */
function stored(key) {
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
function store(key, text) {
  try {
    localStorage.setItem(PREFIX + key, text);
    return true;
  } catch {
    return false;
  }
}
