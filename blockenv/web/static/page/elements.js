import { ignoreSecondTap } from "./double-taps.js";

/**
 * Return the element of index.html with this id.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Return a new element. Strings among its children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * Return a new SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * Set an element's text. Text too long for its box gets smaller type, and then scrolls.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function fitText(element, text) {
  element.textContent = text;
  // Measured in the next frame, before it is drawn: the box may not be laid out yet.
  requestAnimationFrame(() => {
    const overflows = () => element.scrollHeight > element.clientHeight + 1;
    element.classList.remove("long");
    element.classList.toggle("long", overflows());
    element.tabIndex = overflows() ? 0 : -1;
  });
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
 * Run `keys[key]` when that key is pressed with no dialog open, until `signal` aborts.
 * @param {Record<string, () => unknown>} keys such as "h", "1", "escape" or "ctrl+z"
 * @param {AbortSignal} [signal]
 */
export function onKeys(keys, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const action = keys[keyName(event)];
    if (!action || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target instanceof Element && event.target.matches("#tools :is(select, input)")) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", listener, { signal });
}

/**
 * Connect the Undo and Redo buttons and their keys, until `signal` aborts. A double tap counts once.
 * @param {() => void} undo
 * @param {() => void} redo
 * @param {AbortSignal} signal
 */
export function onUndoAndRedo(undo, redo, signal) {
  for (const [id, action] of Object.entries({ undo, redo })) {
    onClick(id, ignoreSecondTap, signal);
    onClick(id, action, signal);
  }
  onKeys({ u: undo, "ctrl+z": undo, r: redo, "ctrl+shift+z": redo, "ctrl+y": redo }, signal);
}

/**
 * Return a key's name. Digits, and letters of other scripts than Latin, are named by their place on a US keyboard.
 * @param {KeyboardEvent} event
 */
function keyName({ key, code, ctrlKey, metaKey, shiftKey }) {
  const byPlace = /^Digit[1-9]$/.test(code) || (code.startsWith("Key") && /^[^ -ÿ]+$/.test(key));
  const name = (byPlace ? code.slice(-1) : key).toLowerCase();
  return ctrlKey || metaKey ? `ctrl+${shiftKey ? "shift+" : ""}${name}` : name;
}
