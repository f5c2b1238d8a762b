// What a card's state means to the person.
/** @import { Card } from "../core/types.js" */

/** @param {Card} card */
export const needsYou = (card) => card.state === "ask" || card.state === "dead" || card.unseen || card.unsure;

/** The look of its light, and the word beside it. @param {Card} card @returns {[string, string]} */
export function statusOf(card) {
  if (card.state !== "wait") {
    if (card.state === "idle" && card.unseen) return ["unseen", "Finished"];
    return [card.state, { ask: "Asking", work: "Working", idle: "Idle", dead: "Dead" }[card.state]];
  }
  if (card.unsure) return ["unseen", "Unreadable"];
  if (card.signals.error) return ["error", "Error"];
  if (card.signals.limit) return ["error", "At its limit"];
  const turn = card.unseen ? "Finished" : "Waiting";
  return [card.unseen ? "unseen" : "wait", card.secret ? "Wants a secret" : card.agent ? turn : "Wants text"];
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const RANK = { ask: 0, dead: 1, wait: 2, work: 3, idle: 4 };

/** The longest-waiting question first. The rest go by name, so that a change of state does not move them. @param {Card} a @param {Card} b */
export function bySheetOrder(a, b) {
  const urgency = +needsYou(b) - +needsYou(a);
  const within = needsYou(a) ? RANK[a.state] - RANK[b.state] || a.enteredAt - b.enteredAt : +!a.agent - +!b.agent;
  return urgency || within || byName(a.name, b.name) || a.id.localeCompare(b.id);
}
