// Reading the board, keeping what was read current, and writing to it.
/** @import { Rules, TaskList } from "./types.js" */
import { api } from "../core/api.js";
import { feed } from "../core/feed.js";
import { Signal } from "../core/signal.js";
import { onTopic } from "../core/store.js";

/** This device wrote something, or tried to. @type {Signal} */
const wrote = new Signal();

/** @type {Rules} */
export const rules = { moves: [], profiles: [] };
let rulesAreCurrent = false;

export async function loadRules() {
  if (rulesAreCurrent) return;
  Object.assign(rules, await api("GET", "api/board/rules"));
  rulesAreCurrent = true;
}

// A server that was away may have come back with other profiles.
feed.changed.on(() => (rulesAreCurrent = false));

/** @param {string} id @param {string} [rest] */
export const taskPath = (id, rest) => `api/tasks/${encodeURIComponent(id)}${rest ? `/${rest}` : ""}`;

/** @param {Record<string, string | number | boolean>} filters Empty ones are left out. @returns {Promise<TaskList>} */
export function listTasks(filters) {
  const given = Object.entries(filters).flatMap(([name, value]) => (value ? [[name, `${value}`]] : []));
  return api("GET", `api/tasks?${new URLSearchParams(given)}`);
}

/** Sends an order now or not at all. Whatever comes of it, the views then read again. @type {typeof api} */
export async function write(...request) {
  try {
    return await api(...request);
  } finally {
    wrote.emit();
  }
}

/**
 * Reads now, and again whenever the board changes while the page shows. One reading is under way at a time, so
 * answers come in order, and any number of changes during it cost one more.
 * @template T
 * @param {object} options
 * @param {() => Promise<T>} options.read
 * @param {(value: T) => void} options.show
 * @param {(error: Error) => void} [options.fail]
 * @param {(asked: boolean) => boolean} [options.mustWait] Holds a value back. `asked`: the person's own act led to it.
 * @param {number} [options.restMs] The least time between readings that nobody asked for.
 */
export function follow({ read, show, fail, mustWait, restMs = 250 }) {
  /** The reading under way. An answer to any other is dropped. At first it is a blank, until all is set up. @type {object | null} */
  let reading = {};
  let [due, dueAsked, heldAsked] = [false, false, false];
  let [resting, holding] = [0, 0];

  /** @param {T} value */
  function offer(value) {
    clearTimeout(holding);
    if (mustWait?.(heldAsked)) return void (holding = setTimeout(offer, 100, value));
    heldAsked = false;
    show(value);
  }

  async function step() {
    if (!due || reading || document.hidden || (resting && !dueAsked)) return;
    const [mine, asked] = [(reading = {}), dueAsked];
    due = dueAsked = false;
    const outcome = await read().then((value) => () => offer(value), (error) => () => fail?.(error));
    if (reading !== mine) return;
    reading = null;
    heldAsked ||= asked;
    clearTimeout(resting);
    resting = setTimeout(() => {
      resting = 0;
      step();
    }, restMs);
    outcome();
    step();
  }

  /** @param {boolean} asked */
  function want(asked) {
    due = true;
    dueAsked ||= asked;
    step();
  }

  /** Reads afresh, without waiting for an answer that no longer matters or may never come. */
  function restart(asked = true) {
    reading = null;
    want(asked);
  }

  const listening = new AbortController();
  document.addEventListener("visibilitychange", step, listening);
  const stops = [
    onTopic("board", () => want(false)),
    wrote.on(() => want(true)),
    feed.changed.on(() => feed.status === "live" && restart(false)),
  ];
  const stop = () => {
    for (const each of stops) each();
    listening.abort();
    clearTimeout(resting);
    clearTimeout(holding);
    reading = null;
  };
  restart();
  return { restart, stop };
}
