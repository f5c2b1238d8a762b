/** @import { Child } from "./dom.js" */
/** @import { Action } from "./types.js" */
import { ICONS, button, h, iconButton } from "./dom.js";

/** Says something briefly. @param {string} text */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = h("div", { class: "toast", role: "alert" }, text);
  // An open dialog covers, and makes inert, everything outside it.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(element);
  setTimeout(() => element.remove(), 3000 + text.length * 40);
}

/** Runs an action, and shows its failure as a toast. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}

/**
 * Opens a modal: a bottom sheet on a phone, a panel on a desktop. `tall` fills the height.
 * @param {{title: string, content: Child | Child[], tall?: boolean, onClose?: () => unknown}} options
 */
export function openDialog({ title, content, tall, onClose }) {
  /** @type {() => void} */
  const close = () => element.close();
  const body = h("div", { class: "dialog-body", tabindex: 0 }, content);
  const element = h(
    "dialog",
    { class: tall ? "dialog tall" : "dialog", "aria-label": title },
    h("div", { class: "dialog-head" }, h("h2", null, title), iconButton("Close", ICONS.close, close)),
    body,
  );
  if (!body.querySelector("[autofocus]")) body.autofocus = true;
  let pressedBackdrop = false;
  element.onpointerdown = ({ target }) => void (pressedBackdrop = target === element);
  element.onclick = ({ target }) => void (pressedBackdrop && target === element && close());
  element.onclose = () => {
    element.remove();
    onClose?.();
  };
  document.body.append(element);
  element.showModal();
  return { element, body, close };
}

/**
 * @param {{title: string, message?: Child, action: string, danger?: boolean}} options `action` labels the yes.
 * @returns {Promise<boolean>}
 */
export function confirmDialog({ title, message, action, danger }) {
  return new Promise((resolve) => {
    const yes = () => {
      resolve(true);
      close();
    };
    const choices = [button("Cancel", () => close()), button(action, yes, danger ? "danger" : "primary")];
    const content = [message && h("p", null, message), h("div", { class: "actions" }, choices)];
    const { close } = openDialog({ title, content, onClose: () => resolve(false) });
  });
}

/** @param {string} title @param {Action[]} actions */
export function openMenu(title, actions) {
  const items = actions.map(({ label, run, danger }) => {
    const onclick = () => {
      close();
      attempt(run);
    };
    return h("button", { class: danger ? "row bad" : "row", onclick }, label);
  });
  const { close } = openDialog({ title, content: h("div", { class: "group" }, items) });
}

/** Adds a lazily loaded view's own styles, once. @param {URL} url As `new URL("x.css", import.meta.url)`. */
export function loadStyles({ href }) {
  return new Promise((done) => {
    if ([...document.styleSheets].some((sheet) => sheet.href === href)) done(null);
    else document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done }));
  });
}
