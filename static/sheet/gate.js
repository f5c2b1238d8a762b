/** @import { Child } from "../core/dom.js" */
import { h } from "../core/dom.js";

const DEAF_MS = 500;

/** The last press of a pointer, and the key that is down. */
let pointer = { began: 0, ended: -Infinity };
/** @type {KeyboardEvent | null} */
let key = null;

addEventListener("pointerdown", ({ timeStamp }) => (pointer = { began: timeStamp, ended: Infinity }), true);
addEventListener("pointerup", ({ timeStamp }) => (pointer.ended = timeStamp), true);
addEventListener("pointercancel", () => (pointer.ended = -Infinity), true);
addEventListener("keydown", (event) => (key = event), true);
// Space clicks as it comes up, so the key is forgotten only after that.
const forgetKey = (/** @type {typeof key} */ released) => key === released && (key = null);
addEventListener("keyup", () => setTimeout(forgetKey, 0, key), true);

/** When the gesture behind an event began. A held key never counts; a screen reader's click has no press. @param {UIEvent} event */
function beganAt(event) {
  const press = event instanceof KeyboardEvent ? event : event.detail === 0 && key?.target === event.target && key;
  if (press) return press.repeat ? -Infinity : press.timeStamp;
  return event.detail > 0 && event.timeStamp - pointer.ended < 1000 ? pointer.began : event.timeStamp;
}

/**
 * Guards the buttons that type into a pane. It is deafened whenever what they mean or where they are changes,
 * and admits only a gesture that began half a second later. So what is shown when a gesture is admitted is
 * what was shown when it began.
 */
export class Gate {
  #root;
  #name;
  #hearsFrom = Infinity;
  #timer = 0;
  #offline = false;
  #busy = false;

  /** @param {HTMLElement} root Holds its buttons. @param {string} name Tells them from another gate's. */
  constructor(root, name) {
    this.#root = root;
    this.#name = name;
  }

  deafen() {
    this.#hearsFrom = performance.now() + DEAF_MS;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.#markAll();
    }, DEAF_MS + 10);
    this.#markAll();
  }

  /** @param {boolean} offline @param {boolean} busy */
  block(offline, busy) {
    if (offline === this.#offline && busy === this.#busy) return;
    this.#offline = offline;
    this.#busy = busy;
    this.#markAll();
  }

  /** @param {UIEvent} event */
  admits(event) {
    return !this.#offline && !this.#busy && beganAt(event) >= this.#hearsFrom;
  }

  /** @param {Record<string, any>} attributes @param {Child | Child[]} content @param {() => unknown} action */
  button(attributes, content, action) {
    const onclick = (/** @type {MouseEvent} */ event) => this.admits(event) && action();
    const button = h("button", { type: "button", "data-gate": this.#name, ...attributes, onclick }, content);
    this.#mark(button);
    return button;
  }

  #markAll() {
    for (const button of this.#root.querySelectorAll("button")) {
      if (button.dataset.gate === this.#name) this.#mark(button);
    }
  }

  /** @param {HTMLButtonElement} button */
  #mark(button) {
    button.disabled = this.#offline;
    button.setAttribute("aria-disabled", `${this.#offline || this.#busy || this.#timer > 0}`);
  }
}
