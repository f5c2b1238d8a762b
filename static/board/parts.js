// What the drawer says of a task.
/** @import { Child } from "../core/dom.js" */
/** @import { TaskDetail } from "./types.js" */
import { h } from "../core/dom.js";
import { withLinks } from "../views/links.js";
import { UNCONFIRMED } from "./moves.js";
import { cardOf, isUnconfirmed, moment, standingOf } from "./standing.js";

/** @param {string} text */
const prose = (text) => h("p", { class: "prose" }, withLinks(text));

/** @param {string} title @param {Child} [action] */
export const heading = (title, action) => h("div", { class: "part-head" }, h("h4", null, title), action);

/** Those without a value are left out. @param {[string, Child][]} pairs @param {Record<string, any>} [attributes] */
const facts = (pairs, attributes) =>
  h("dl", { class: "task-facts", ...attributes }, pairs.flatMap(([name, value]) => (value ? [h("dt", null, name), h("dd", null, value)] : [])));

/** @param {TaskDetail} task */
function handOffOf({ summary, metadata }) {
  /** @type {[string, string][]} */
  const pairs = Object.entries(metadata ?? {}).map(([name, value]) => [name, (typeof value === "string" && value) || JSON.stringify(value)]);
  return [
    summary ? prose(summary) : h("p", { class: "hint" }, "It was handed in with no summary."),
    pairs.length > 0 && facts(pairs, { class: "task-facts metadata", tabindex: 0 }),
  ];
}

/** Why it is where it is, above the buttons that move it on. A live card speaks for itself. @param {TaskDetail} task */
export function stateOf(task) {
  const { look, word, why, needed } = standingOf(task);
  const finished = task.status === "review" || task.status === "done";
  if ((task.status === "running" && cardOf(task)) || !(word || why || finished)) return [];
  const reason = isUnconfirmed(task) ? UNCONFIRMED : why;
  return [
    h(
      "div",
      { class: needed ? "state needed" : "state" },
      word && h("p", { class: "standing", "data-look": look }, h("span", { class: "light" }), word),
      reason && prose(reason),
      finished && handOffOf(task),
    ),
  ];
}

/** @param {TaskDetail} task @returns {[string, Child][]} */
const settingsOf = (task) => [
  ["Profile", task.profile ?? "None"],
  ["Workspace", task.workspace],
  ["Priority", task.priority],
  ["Not before", task.start_at && moment(task.start_at)],
  ["Time limit", task.max_runtime && `${+(task.max_runtime / 60).toFixed(2)} min`],
  ["Review", task.auto_accept && "Accepted without review"],
  ["Board", task.board !== "default" && task.board],
  ["Tenant", task.tenant],
  ["Added by", task.created_by && `The worker of ${task.created_by}`],
];

/** @param {TaskDetail} task */
const earlierWork = (task) => task.summary !== null && task.status !== "review" && task.status !== "done";

export const describe = {
  source: (/** @type {TaskDetail} */ task) => [task.body, settingsOf(task), earlierWork(task), task.summary],
  draw: (/** @type {TaskDetail} */ task) => [
    heading("What to do"),
    task.body ? prose(task.body) : h("p", { class: "hint" }, "Nothing beyond the title."),
    facts(settingsOf(task)),
    ...(earlierWork(task) ? [heading("Last hand-off"), ...handOffOf(task)] : []),
  ],
};

/** @param {TaskDetail} task */
export const commentsOf = ({ comments }) => [
  heading("Comments"),
  ...comments.map(({ author, at, text }) =>
    h("div", { class: "comment" }, h("p", { class: "hint" }, h("b", null, author), ` · ${moment(at)}`), prose(text)),
  ),
];
