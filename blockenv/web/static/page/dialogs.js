import { byId } from "./elements.js";

const INTERRUPTED = "interrupted";

/**
 * Open a dialog, closing any other.
 * @param {string} id
 * @returns {Promise<string | null>} the `value` of the button that closed it, "" if the player dismissed it,
 *   or null if the page did
 */
export function ask(id) {
  closeDialogs();
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  dialog.returnValue = "";
  dialog.showModal();
  dialog.scrollTop = 0;
  return new Promise((resolve) => {
    dialog.onclose = () =>
      dialog.open || resolve(dialog.returnValue === INTERRUPTED ? null : dialog.returnValue);
  });
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close(INTERRUPTED);
}
