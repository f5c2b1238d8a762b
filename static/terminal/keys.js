// The keys that a phone's keyboard lacks.
import { h, icon } from "../core/dom.js";

const REPEAT_AFTER_MS = 400;
const REPEAT_MS = 70;

/** Each has a name, what it sends, and a text or an icon. @type {[string, string, string | {path: string}][]} */
const KEYS = [
  ["Escape", "\x1b", "esc"],
  ["Tab", "\t", "tab"],
  ["Shift+Tab", "\x1b[Z", { path: "M20 12H8m5-5-5 5 5 5M4 6v12" }],
  ["Ctrl", "", "ctrl"],
  ["/", "/", "/"],
  ["|", "|", "|"],
  ["Left", "\x1b[D", { path: "m14 6-6 6 6 6" }],
  ["Down", "\x1b[B", { path: "m6 9 6 6 6-6" }],
  ["Up", "\x1b[A", { path: "m6 15 6-6 6 6" }],
  ["Right", "\x1b[C", { path: "m10 6 6 6-6 6" }],
  ["Enter", "\r", { path: "M19 6v7H6m4-4-4 4 4 4" }],
];

/** @param {string} key */
const isArrow = (key) => key.length === 3 && "ABCD".includes(key[2]) && key.startsWith("\x1b[");

/** What a key sends with Ctrl held. @param {string} key */
function withCtrl(key) {
  if (isArrow(key)) return `\x1b[1;5${key[2]}`;
  if (key === "/") return "\x1f";
  return /^[ @-~]$/.test(key) ? String.fromCharCode(key.charCodeAt(0) & 0x1f) : key;
}

export class KeyRow {
  element = h("div", { class: "terminal-keys", role: "group", "aria-label": "Keys" });
  #ctrl = h("button");
  #send;
  #timer = 0;

  /** @param {(key: string) => void} send @param {() => void} wantLetter Called when Ctrl waits for a key. */
  constructor(send, wantLetter) {
    this.#send = send;
    for (const [name, key, face] of KEYS) {
      const button = h(
        "button",
        { type: "button", "aria-label": name, "data-key": name },
        typeof face === "string" ? face : icon(face.path),
      );
      if (key) this.#wire(button, key);
      else {
        this.#ctrl = button;
        button.onclick = () => void ((this.ctrl = !this.ctrl) && wantLetter());
      }
      this.element.append(button);
    }
    this.ctrl = false;
  }

  get ctrl() {
    return this.#ctrl.getAttribute("aria-pressed") === "true";
  }

  set ctrl(held) {
    this.#ctrl.setAttribute("aria-pressed", String(held));
  }

  /** Sends a key from this row or from the keyboard, which uses up a waiting Ctrl. @param {string} key */
  press(key) {
    const modified = this.ctrl && (key.length === 1 || isArrow(key));
    if (modified) this.ctrl = false;
    this.#send(modified ? withCtrl(key) : key);
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /** @param {HTMLButtonElement} button @param {string} key */
  #wire(button, key) {
    let repeated = false;
    button.onclick = () => {
      if (!repeated) this.press(key);
      repeated = false;
    };
    if (!isArrow(key)) return;
    const repeat = () => {
      repeated = true;
      this.press(key);
      this.#timer = setTimeout(repeat, REPEAT_MS);
    };
    button.onpointerdown = () => {
      this.stop();
      repeated = false;
      this.#timer = setTimeout(repeat, REPEAT_AFTER_MS);
    };
    button.onpointerup = button.onpointercancel = button.onpointerleave = () => this.stop();
    button.oncontextmenu = (event) => event.preventDefault();
  }
}
