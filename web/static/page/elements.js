/**
 * The element of index.html with this id.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * A new element. Strings among its children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Run `action` when the element with this id is clicked, until `signal` aborts.
 * @param {string} id
 * @param {() => unknown} action
 * @param {AbortSignal} [signal]
 */
export function onClick(id, action, signal) {
  byId(id).addEventListener("click", () => action(), { signal });
}

/**
 * Run `keys[key]` when that key is pressed by itself with no dialog open, until `signal` aborts.
 * @param {Record<string, () => unknown>} keys by the lower case of `KeyboardEvent.key`
 * @param {AbortSignal} [signal]
 */
export function onKeys(keys, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const action = keys[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof HTMLSelectElement || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", listener, { signal });
}
