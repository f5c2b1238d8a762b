// A task's runs and events, in words.
/** @import { Run, TaskDetail, TaskEvent } from "./types.js" */
import { h } from "../core/dom.js";
import { duration } from "../core/time.js";
import { heading } from "./parts.js";
import { moment } from "./standing.js";

/** @type {Record<string, string>} */
const RUNS = {
  preparing: "Preparing its workspace",
  start_unknown: "Start not confirmed",
  timed_out: "Ran out of time",
  start_failed: "Could not start",
};

/** Null leaves out bookkeeping that another event tells of. @type {Record<string, string | null | ((detail: any) => string)>} */
const EVENTS = {
  add: "Added",
  edit: ({ after }) => `Changed its ${Object.keys(after).join(", ").replaceAll("_", " ")}`,
  comment: "Commented",
  attach: ({ name }) => `Attached ${name}`,
  link: ({ parent }) => `Made to wait for ${parent}`,
  unlink: ({ parent }) => `No longer waits for ${parent}`,
  ready: "Became ready",
  wait: "Went back to waiting",
  start: ({ attempt, profile }) => `Attempt ${attempt} began, with ${profile}`,
  requeue: "Queued again",
  give_up: "Given up",
  resume: "What it waited for is done",
  complete: "Handed in",
  block: "Blocked",
  cancel: "Cancelled",
  approve: ({ auto_accept }) => (auto_accept ? "Accepted without review" : "Approved"),
  pause: "Paused",
  unblock: "Queued",
  retry: ({ from }) => (from === "review" ? "Sent back" : "Queued for another attempt"),
  triage: "Moved to triage",
  archive: "Archived",
  heartbeat: "Sign of life",
  run_start_unknown: RUNS.start_unknown,
  run_not_found: "Its session was not found",
  run_released: "Its worker ended",
  run_starting: null,
  run_running: null,
  run_sighted: null,
};

/** @param {string} name */
const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {Run} run */
function runRow({ attempt, profile, status, started_at, ended_at, reason, folder }) {
  const facts = [`Attempt ${attempt}`, profile, moment(started_at), ended_at && duration(ended_at - started_at)];
  return h(
    "div",
    { class: "row run" },
    h("b", null, RUNS[status] ?? inWords(status)),
    h("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
    reason && h("p", { class: "prose" }, reason),
    folder && h("p", { class: "hint path" }, folder),
  );
}

/** @param {TaskDetail} task */
export const runsOf = ({ runs }) => (runs.length ? [heading("Runs"), h("div", { class: "group" }, runs.map(runRow).reverse())] : []);

/** @param {TaskEvent} event */
function eventRow({ kind, detail, actor, at }) {
  const words = EVENTS[kind];
  if (words === null) return null;
  const said = detail.reason || detail.note || detail.summary;
  return h(
    "li",
    null,
    h("p", { class: "prose" }, typeof words === "function" ? words(detail) : (words ?? inWords(kind)), said && `: ${said}`),
    h("p", { class: "hint" }, `${actor} · ${moment(at)}`),
  );
}

/** The latest first. @param {TaskDetail} task */
export const historyOf = ({ events }) => events.map(eventRow).reverse();
