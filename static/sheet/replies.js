// Sends a reply once, and finds out what became of it. Nothing is queued and nothing is sent again.
/** @import { ApiError } from "../core/api.js" */
/** @import { Card, Reply } from "../core/types.js" */
import { api, cardPath } from "../core/api.js";
import { feed } from "../core/feed.js";
import { attempt, toast } from "../core/overlays.js";
import { Signal } from "../core/signal.js";
import { stored } from "../core/storage.js";
import { applyEcho, cards, cardsChanged } from "../core/store.js";

/** @typedef {{pending?: boolean, progress?: string, warning?: string}} Delivery */

const RESPONSE_MS = 30_000;
const SENDING = "sending:";

/** @type {Map<string, Delivery>} */
const deliveries = new Map();
/** The id of a card whose reply showed on its screen. @type {Signal<string>} */
export const answered = new Signal();

/** @param {string} id */
export const deliveryOf = (id) => deliveries.get(id) ?? {};
export const isAnyPending = () => [...deliveries.values()].some(({ pending }) => pending);

/** @param {string} id @param {Delivery} delivery */
function report(id, delivery) {
  deliveries.set(id, delivery);
  cardsChanged.emit([id]);
  if (delivery.pending) return;
  if (delivery.warning && !cards.has(id)) toast(delivery.warning);
  const expire = () => {
    if (deliveries.get(id) !== delivery) return;
    deliveries.delete(id);
    cardsChanged.emit([id]);
  };
  setTimeout(expire, delivery.warning ? 60_000 : 3000);
}

/** @param {string} id @param {{echo: string, message?: string}} outcome */
function reportEcho(id, { echo, message }) {
  if (echo === "seen") {
    report(id, { progress: "Sent" });
    if (message) toast(message);
    answered.emit(id);
  } else {
    const fallback = echo === "partial" ? "Only part of it was sent." : "Sent, but the screen did not react.";
    report(id, { warning: message || fallback });
  }
  return echo;
}

/** Asks about a reply whose response was lost, until the server says. @param {string} id @param {string} key */
async function settle(id, key) {
  report(id, { pending: true, warning: "The connection dropped. Finding out whether your reply was sent…" });
  for (;;) {
    const signal = AbortSignal.timeout(10_000);
    const outcome = await api("POST", `api/replies/${key}/settle`, undefined, { signal }).catch((error) =>
      error.code ? { unknown: error.message } : null,
    );
    if (outcome?.sent) return reportEcho(id, outcome);
    if (outcome) {
      report(id, { warning: outcome.unknown ?? "Not sent: the connection dropped, and nothing was typed." });
      return "lost";
    }
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

/** @param {Card} card @param {ApiError} error */
function refusal(card, { code, body, message }) {
  if (code !== "stale") return message;
  if (!body.card) return `Not sent: ${card.name} is gone.`;
  return `The ${card.ask ? "question" : "screen"} changed, so nothing was sent. This is what it shows now.`;
}

/**
 * @param {Card} card As the person saw it.
 * @param {Reply} reply
 * @returns {Promise<string>} The echo, the error's code, "lost", or "pending" if an earlier reply still is.
 */
export async function sendReply(card, reply) {
  const { id, fingerprint } = card;
  // The buttons learn of a pending reply only at the next frame.
  if (deliveryOf(id).pending) return "pending";
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), RESPONSE_MS);
  const stopWatching = feed.changed.on(() => request.abort());
  stored.set(SENDING + id, key);
  report(id, { pending: true, progress: "Sending…" });
  try {
    const options = { headers: { "Idempotency-Key": key }, signal: request.signal };
    const outcome = await api("POST", cardPath(id, "reply"), { fingerprint, ...reply }, options);
    if (outcome.card) applyEcho(outcome.card, fingerprint);
    return reportEcho(id, outcome);
  } catch (thrown) {
    const error = /** @type {ApiError} */ (thrown);
    // Only a 4xx promises that nothing was typed.
    if (!(error.status >= 400 && error.status < 500)) return await settle(id, key);
    if (error.body?.card) applyEcho(error.body.card, fingerprint);
    report(id, error.code === "draft" ? {} : { warning: refusal(card, error) });
    return error.code ?? "refused";
  } finally {
    clearTimeout(timer);
    stopWatching();
    stored.set(SENDING + id, null);
  }
}

/** Settles the replies that were on their way when the app was closed. */
export function settleLeftovers() {
  for (const name of stored.keys().filter((key) => key.startsWith(SENDING))) {
    settle(name.slice(SENDING.length), stored.get(name) ?? "").then((echo) => {
      stored.set(name, null);
      // Its card may be a tile by now, and its text is still in the box.
      if (echo !== "lost") toast("Your last reply was sent before the app closed.");
      else toast("Your last reply did not get through before the app closed.");
    });
  }
}

/** @param {Card} card */
export function markSeen({ id, unseen }) {
  if (unseen && feed.status === "live") attempt(() => api("POST", cardPath(id, "seen")));
}
