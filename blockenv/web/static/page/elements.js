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
  return filled(document.createElement(tag), attributes, children);
}

/**
 * The same, for SVG.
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
 * Text too long for its box gets smaller type. If it is still too long it scrolls, by key too.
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
 * A Latin letter is what it types. A digit, or a letter of another script, is what its place has on a US keyboard.
 * @param {KeyboardEvent} event
 */
function keyName({ key, code, ctrlKey, metaKey, shiftKey }) {
  const byPlace = /^Digit[1-3]$/.test(code) || (code.startsWith("Key") && /^[^ -ÿ]+$/.test(key));
  const name = (byPlace ? code.slice(-1) : key).toLowerCase();
  return ctrlKey || metaKey ? `ctrl+${shiftKey ? "shift+" : ""}${name}` : name;
}
