// What the server last said. It lives in memory alone.
/** @import { Card, Row } from "./types.js" */
import { Signal } from "./signal.js";

/** A card is replaced when it changes, never altered. @type {Map<string, Card>} */
export const cards = new Map();
/** @type {Map<string, any>} */
export const topics = new Map();
/** The ids of the cards that came, changed or went. @type {Signal<string[]>} */
export const cardsChanged = new Signal();
/** @type {Signal<string>} */
const topicChanged = new Signal();
/** The feed's own last word on each card, which its next change builds on. @type {Map<string, Card>} */
const fed = new Map();

/**
 * Calls back with a live-feed topic's value, now if there is one and at each change. Returns the way to stop.
 * @param {string} name
 * @param {(value: any) => unknown} listener
 */
export function onTopic(name, listener) {
  if (topics.has(name)) listener(topics.get(name));
  return topicChanged.on((changed) => changed === name && listener(topics.get(name)));
}

/** @param {Card | undefined} old @param {any} change @returns {Card} */
function merged(old, change) {
  const card = { ...old, ...change };
  const now = Date.now();
  if ("since" in change) card.enteredAt = now - change.since * 1000;
  if ("unreachable" in change) card.lostAt = change.unreachable === null ? null : now - change.unreachable * 1000;
  if (change.snapshot) {
    card.snapshot = change.snapshot.map((/** @type {Row | number} */ row) =>
      typeof row === "number" ? old?.snapshot[row] : row,
    );
  }
  return card;
}

/** @param {{type: string, cards?: Card[], gone?: string[], topics?: object}} message */
export function applyMessage({ type, cards: changes = [], gone = [], topics: news = {} }) {
  if (type === "sheet") gone = [...cards.keys()];
  for (const id of gone) {
    cards.delete(id);
    fed.delete(id);
  }
  for (const change of changes) {
    const card = merged(fed.get(change.id), change);
    fed.set(card.id, card);
    cards.set(card.id, card);
  }
  for (const [name, value] of Object.entries(news)) {
    topics.set(name, value);
    topicChanged.emit(name);
  }
  cardsChanged.emit([...gone, ...changes.map(({ id }) => id)]);
}

/** Shows the card that came back with a reply, unless the feed is already past it. @param {Card} card @param {string} answered */
export function applyEcho(card, answered) {
  if (cards.get(card.id)?.fingerprint !== answered || card.fingerprint === answered) return;
  cards.set(card.id, merged(undefined, card));
  cardsChanged.emit([card.id]);
}
