// The terminal's socket. It reconnects by itself, and never keeps input for later.
import { cardPath, openSocket } from "../core/api.js";

/**
 * @typedef {{left: number, top: number, cols: number, rows: number}} Area
 * @typedef {{cols: number, rows: number, pane: Area, fitted: boolean, shared: boolean, hidden: boolean, scrolled: boolean}} Layout
 * @typedef {"connecting" | "live" | "reconnecting" | "ended"} Status
 * @typedef {object} Listener
 * @property {() => object} hello What to ask for on each connection.
 * @property {(bytes: Uint8Array, drawn: () => void) => void} output
 * @property {(message: any) => void} message
 * @property {() => void} changed
 */

const QUIET_MS = 1000;
const PONG_MS = 2000;
const CONNECT_MS = 20_000;
// A page that nobody sees should not keep a window at the phone's size.
const HIDDEN_MS = 30_000;
const ACK_BYTES = 16_384;
const FRAME_BYTES = 65_536;
const WORTH_RETRYING = ["moved", "unreachable"];

export class Connection {
  /** @type {Status} */
  status = "connecting";
  /** Why it ended. @type {{reason: string, message: string} | null} */
  ending = null;
  /** @type {WebSocket | null} */
  #socket = null;
  #view = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #closed = new AbortController();
  #timer = 0;
  #hiddenTimer = 0;
  #failures = 0;
  #cardId;
  #listener;

  /** @param {string} cardId @param {Listener} listener */
  constructor(cardId, listener) {
    this.#cardId = cardId;
    this.#listener = listener;
    const { signal } = this.#closed;
    document.addEventListener("visibilitychange", () => this.#check(), { signal });
    addEventListener("online", () => this.#check(), { signal });
  }

  connect() {
    this.#release();
    const hello = { ...this.#listener.hello(), acks: true, view: this.#view };
    const socket = (this.#socket = openSocket(cardPath(this.#cardId, "terminal"), hello));
    let drawn = 0;
    /** @param {number} bytes */
    const acknowledge = (bytes) => {
      if ((drawn += bytes) < ACK_BYTES || socket !== this.#socket) return;
      this.#send(JSON.stringify({ type: "ack", bytes: drawn }));
      drawn = 0;
    };
    socket.onclose = () => this.#drop();
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") {
        this.#failures = 0;
        this.#setStatus("live");
        this.#listener.output(new Uint8Array(data), () => acknowledge(data.byteLength));
      }
      if (this.status === "live") this.#next(() => this.#ping(), QUIET_MS);
      if (typeof data === "string") this.#hear(JSON.parse(data));
    };
    this.#next(() => this.#drop(), CONNECT_MS);
    if (this.status === "ended") this.#setStatus("connecting");
  }

  close() {
    this.#closed.abort();
    clearTimeout(this.#hiddenTimer);
    this.#release();
  }

  /** @param {string} text */
  type(text) {
    const bytes = new TextEncoder().encode(text);
    for (let start = 0; start < bytes.length && this.status === "live"; start += FRAME_BYTES) {
      this.#send(bytes.subarray(start, start + FRAME_BYTES));
    }
  }

  /** Whether it went out. @param {string} type @param {object} [fields] */
  say(type, fields) {
    return this.status === "live" && this.#send(JSON.stringify({ type, ...fields }));
  }

  /** @param {string | Uint8Array} data */
  #send(data) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(data);
    return true;
  }

  /** @param {any} message */
  #hear(message) {
    if (message.type !== "ended") this.#listener.message(message);
    else if (WORTH_RETRYING.includes(message.reason)) this.#drop();
    else {
      this.#release();
      this.ending = message;
      this.#setStatus("ended");
    }
  }

  #ping() {
    if (document.hidden) return;
    this.say("ping");
    this.#next(() => this.#drop(), PONG_MS);
  }

  #check() {
    clearTimeout(this.#hiddenTimer);
    if (this.status === "ended") return;
    if (document.hidden) this.#hiddenTimer = setTimeout(() => this.status === "ended" || this.#drop(), HIDDEN_MS);
    else if (!this.#socket) this.connect();
    else if (this.status === "live") this.#ping();
  }

  #drop() {
    this.#release();
    if (!document.hidden) this.#next(() => this.connect(), Math.min(250 * 2 ** this.#failures++, 3000));
    this.#setStatus("reconnecting");
  }

  #release() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
  }

  /** @param {() => void} step @param {number} delay */
  #next(step, delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(step, delay);
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#listener.changed();
  }
}
