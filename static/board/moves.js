// The moves that a person can make. Which are legal is the server's to say; here are their words and questions.
/** @import { ApiError } from "../core/api.js" */
/** @import { Move, Status, Task } from "./types.js" */
import { h } from "../core/dom.js";
import { confirmDialog } from "../core/overlays.js";
import { labelled, openForm } from "../sessions/form.js";
import { rules, taskPath, write } from "./data.js";
import { choice, keptField } from "./fields.js";
import { HOLDS, isUnconfirmed } from "./standing.js";

/** In the order of a menu. Of two with one target, a drop makes the first. @type {Record<string, (task: Task) => string>} */
const LABELS = {
  approve: () => "Approve",
  unblock: ({ status, block_kind }) => (status === "triage" ? "Queue" : block_kind === "paused" ? "Resume" : "Unblock"),
  pause: () => "Pause",
  retry: ({ status }) => (status === "review" ? "Send back" : status === "running" ? "Start again" : "Reopen"),
  block: () => "Block",
  complete: () => "Mark complete",
  triage: () => "Move to triage",
  archive: () => "Archive",
  cancel: () => "Cancel the task",
};
const ORDER = Object.keys(LABELS);
/** Where both are legal they do the same, so one is offered. @type {Record<string, string>} */
const SAME_AS = { retry: "unblock", cancel: "archive" };
const BLOCK_KINDS = ["needs_input", "dependency", "capability", "transient"];

const ENDS_WORKER = "Its worker is running, and will be ended. The files in its workspace stay.";
export const UNCONFIRMED =
  "vigilō asked tmux to start a worker, got no answer, and cannot find its session. It may never have started, or it may " +
  "have run and gone. Nothing more happens until you decide: look at its workspace, and start again if the work is not done.";

/** @param {Task} task @returns {Move[]} */
export function movesOf(task) {
  const legal = rules.moves.filter(({ sources }) => sources.includes(task.status));
  return legal
    .filter(({ verb }) => !legal.some((other) => other.verb === SAME_AS[verb]))
    .map(({ verb, target }) => ({ verb, target, label: LABELS[verb]?.(task) ?? verb }))
    .sort((a, b) => ORDER.indexOf(a.verb) - ORDER.indexOf(b.verb));
}

/** What a drop on a column does. To do and Ready are one queue, which the board sorts by itself. @param {Task} task @param {Status} status */
export const moveTo = (task, status) => movesOf(task).find(({ target }) => target === (status === "ready" ? "todo" : status));

/** What a move asks to be told, if anything. @param {Task} task @param {string} verb */
function questionOf({ status, block_kind }, verb) {
  if (verb === "block") return { name: "reason", label: "Reason", required: true };
  if (verb === "complete") return { name: "summary", label: "Summary" };
  if (verb === "retry" && status === "review") return { name: "note", label: "What should change?" };
  return verb === "unblock" && block_kind && block_kind !== "paused" ? { name: "note", label: "Note for the next worker" } : null;
}

/**
 * Makes a move, after asking what it needs. Resolves to whether it was made.
 * @param {Task} task As it was shown when the gesture began: the server refuses any other revision.
 * @param {Move} move
 * @returns {Promise<boolean>}
 */
export async function makeMove(task, { verb, label }) {
  const send = (fields = {}) => write("POST", taskPath(task.id, verb), { revision: task.revision, ...fields });
  const warning = task.status === "running" && (isUnconfirmed(task) ? UNCONFIRMED : ENDS_WORKER);
  const title = `${label}: ${task.id}`;
  const question = questionOf(task, verb);
  if (!question) {
    if (warning && !(await confirmDialog({ title, message: warning, action: label, danger: !isUnconfirmed(task) }))) return false;
    await send();
    return true;
  }
  const { name, required } = question;
  const text = keptField(`${task.id}:${verb}`, { rows: 4, required, autofocus: true, placeholder: required ? null : "Optional" });
  const kind = verb === "block" && choice(BLOCK_KINDS.map((each) => [each, HOLDS[each]]));
  const fields = [
    h("p", { class: "prose" }, warning || task.block_reason || task.title),
    labelled(question.label, text.element),
    kind && labelled("Kind", kind),
  ];
  return new Promise((resolve, reject) => {
    let settle = () => resolve(false);
    const submit = async () => {
      try {
        await text.spend((value) => send({ [name]: value, ...(kind && { kind: kind.value }) }));
        settle = () => resolve(true);
      } catch (error) {
        // Trying again cannot help, and the form would hide the new state. The text is kept.
        if (/** @type {ApiError} */ (error).code !== "stale") throw error;
        settle = () => reject(error);
      }
    };
    openForm({ title, action: label, fields, submit, onClose: () => settle() });
  });
}
