/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Makes an element. Strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, any> | null} [attributes] `onclick` and the like are listeners; false and null are left out.
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (children.length) fill(element, ...children);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {...(Child | Child[])} children */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * Makes these the children, leaving in place those that can stay, and always the one that holds the focus.
 * @param {Element} parent
 * @param {Element[]} wanted
 */
export function arrangeChildren(parent, wanted) {
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next || (child.parentNode === parent && child.contains(document.activeElement))) {
      next = child.nextElementSibling;
    } else parent.insertBefore(child, next);
  }
}

/** @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Returns a test of whether its arguments differ from last time, to skip needless drawing. */
export function changeDetector() {
  let last = "";
  return (/** @type {unknown[]} */ ...values) => last !== (last = JSON.stringify(values));
}

/** @param {string} path SVG path data on a 24 by 24 grid, stroked. */
export function icon(path) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", path);
  return svg;
}

/** @param {string} label @param {string} path @param {(event: MouseEvent) => unknown} onclick */
export const iconButton = (label, path, onclick) =>
  h("button", { type: "button", class: "icon-button", "aria-label": label, title: label, onclick }, icon(path));

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {"" | "primary" | "danger" | "quiet"} [look]
 */
export const button = (label, onclick, look = "") =>
  h("button", { type: "button", class: `button ${look}`, onclick }, label);

export const ICONS = {
  back: "m15 5-7 7 7 7",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  more: "M5 12h.01M12 12h.01M19 12h.01",
  pencil: "m5 19 1-4L16.5 4.5l3 3L9 18zM14 7l3 3",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5m-6 6 6-6 6 6",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  up: "m6 15 6-6 6 6",
};
