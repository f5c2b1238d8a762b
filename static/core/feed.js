// The live connection. A socket can die silently in sleep or on a new network, so silence counts as death.
import { openSocket } from "./api.js";
import { Signal } from "./signal.js";
import { applyMessage } from "./store.js";

const QUIET_MS = 900;
const PONG_MS = 1800;
const CONNECT_MS = 8000;
const TOUCH_MS = 4000;
const WRONG_LOGIN = 4403;

export const feed = {
  /** @type {"connecting" | "live" | "stale"} */
  status: "connecting",
  /** When the server was last heard, in epoch milliseconds; 0 if never. */
  heardAt: 0,
  /** The server refuses this device under the present tailnet login. */
  wrongLogin: false,
  /** @type {Signal} */
  changed: new Signal(),
};

/** @type {WebSocket | null} */
let socket = null;
let timer = 0;
let failures = 0;
let touchedAt = 0;

/** @param {"live" | "stale"} status */
function setStatus(status) {
  if (feed.status === status) return;
  feed.status = status;
  feed.changed.emit();
}

/** @param {() => void} step @param {number} delay */
function next(step, delay) {
  clearTimeout(timer);
  timer = setTimeout(step, delay);
}

/** @param {object} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function connect() {
  socket = openSocket("api/live");
  socket.onopen = () => document.hidden && send({ type: "visibility", hidden: true });
  socket.onclose = ({ code }) => {
    feed.wrongLogin = code === WRONG_LOGIN;
    drop();
    feed.changed.emit();
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    feed.heardAt = Date.now();
    feed.wrongLogin = false;
    failures = 0;
    next(ping, QUIET_MS);
    if (message.type === "sheet" || message.type === "change") applyMessage(message);
    if (message.type === "sheet") setStatus("live");
  };
  next(drop, CONNECT_MS);
}

function ping() {
  if (document.hidden) return;
  send({ type: "ping" });
  next(drop, PONG_MS);
}

function drop() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  socket = null;
  next(connect, Math.min(250 * 2 ** failures++, document.hidden ? 30_000 : 3000));
  setStatus("stale");
}

/** Tests the connection, or makes a new one without waiting. */
export function checkFeed() {
  if (!socket) connect();
  else if (feed.status === "live") ping();
}

function touch() {
  if (Date.now() - touchedAt < TOUCH_MS) return;
  touchedAt = Date.now();
  send({ type: "touch" });
}

export function startFeed() {
  document.addEventListener("visibilitychange", () => {
    send({ type: "visibility", hidden: document.hidden });
    if (!document.hidden) checkFeed();
  });
  addEventListener("online", checkFeed);
  addEventListener("offline", checkFeed);
  for (const type of ["pointerdown", "keydown", "input", "wheel"]) {
    addEventListener(type, touch, { capture: true, passive: true });
  }
  connect();
}
