// How a task stands, in words.
/** @import { Status, Task } from "./types.js" */
import { cards } from "../core/store.js";
import { age } from "../core/time.js";
import { needsYou, statusOf } from "../sheet/status.js";

/** @type {Record<Status, string>} */
export const STATUS_NAMES = {
  triage: "Triage",
  todo: "To do",
  ready: "Ready",
  running: "Running",
  blocked: "Blocked",
  review: "Review",
  done: "Done",
  archived: "Archived",
};

/** @type {Record<string, string>} */
export const HOLDS = {
  needs_input: "Needs input",
  capability: "Lacks a capability",
  transient: "Temporary fault",
  dependency: "Waits for a task",
  paused: "Paused",
  gave_up: "Given up",
};

/** The run that has not ended, if any. @param {Task} task */
export const activeRun = ({ runs }) => runs.find(({ ended_at }) => ended_at === null);

/** @param {Task} task */
export const isUnconfirmed = (task) => activeRun(task)?.status === "start_unknown";

/** Its worker's card. A task that was given up keeps the dead one, whose last words say why. @param {Task} task */
export const cardOf = (task) => cards.get((task.block_kind === "gave_up" ? task.runs.at(-1) : activeRun(task))?.card ?? "");

/** A time, with its date unless that is today. @param {number} seconds */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

/** To the minute, since it is not drawn every second. @param {number} seconds */
export const since = (seconds) => (Date.now() / 1000 - seconds < 60 ? "now" : age(seconds * 1000));

/**
 * `look` is that of a card's light. `word` is empty where the status says it all.
 * @param {Task} task
 * @returns {{look: string, word: string, why: string, needed: boolean}}
 */
export function standingOf(task) {
  const { status, block_kind, verdict, waiting_on } = task;
  const card = cardOf(task);
  const needed = task.needs_you;
  const plain = { look: needed ? "unseen" : "idle", word: "", why: "", needed };
  if (block_kind === "dependency" && !waiting_on.length) return { ...plain, word: "Waits, but no task is linked", why: task.block_reason ?? "" };
  if (block_kind) return { ...plain, word: HOLDS[block_kind] ?? block_kind, why: task.block_reason ?? "" };
  if (status === "review") return { ...plain, word: "Ready for review" };
  if (isUnconfirmed(task)) return { ...plain, word: "Start not confirmed" };
  if (status === "running" && !card) return { ...plain, look: "work", word: activeRun(task)?.status === "running" ? "Started" : "Starting" };
  if (card) {
    const [look, word] = statusOf(card);
    return { look, word, why: card.ask?.prompt ?? "", needed: needsYou(card) };
  }
  if (verdict) return { ...plain, why: verdict.reason + (verdict.until ? ` Waits until ${moment(verdict.until)}.` : "") };
  return { ...plain, why: status === "todo" ? `After ${waiting_on.join(", ")}` : "" };
}
