// What the drawer says of a task.
/** @import { Child } from "../core/dom.js" */
/** @import { Attachment, Relative, TaskDetail } from "./types.js" */
import { api } from "../core/api.js";
import { ICONS, button, fill, h, iconButton } from "../core/dom.js";
import { attempt, openDialog, toast } from "../core/overlays.js";
import { VERBATIM } from "../sessions/form.js";
import { refuseLarge } from "../uploads/upload.js";
import { withLinks } from "../views/links.js";
import { follow, listTasks, taskPath, write } from "./data.js";
import { UNCONFIRMED } from "./moves.js";
import { STATUS_NAMES, cardOf, isUnconfirmed, moment, standingOf } from "./standing.js";

const UPLOAD_MS = 600_000;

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
    task.body ? prose(task.body) : h("p", { class: "hint" }, "The title is all that its worker is told."),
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

/** @param {Relative} task @param {() => unknown} onclick */
const taskRow = ({ id, title, status }, onclick) =>
  h("button", { class: "row", onclick }, h("span", { class: "hint" }, id), h("span", { class: "grow" }, title), h("span", { class: "chip" }, STATUS_NAMES[status]));

/** @param {TaskDetail} task */
function chooseParent(task) {
  const search = h("input", { ...VERBATIM, type: "search", placeholder: "Title or id", "aria-label": "Find a task", maxlength: 200 });
  const found = h("div", { class: "group" });
  const taken = [task, ...task.waits_for, ...task.children].map(({ id }) => id);
  const link = async (/** @type {string} */ parent) => {
    await write("POST", taskPath(task.id, "link"), { parent });
    close();
  };
  const following = follow({
    read: () => listTasks({ search: search.value.trim(), tenant: task.tenant ?? "", per_status: 10 }),
    show({ tasks }) {
      const others = tasks.filter(({ id, tenant }) => !taken.includes(id) && tenant === task.tenant);
      const rows = others.map((other) => taskRow(other, () => attempt(() => link(other.id))));
      fill(found, rows.length ? rows : h("p", { class: "row hint" }, "No other task matches."));
    },
    fail: ({ message }) => toast(message),
    // The list changes as the person types, and never by itself.
    mustWait: (asked) => !asked,
  });
  search.oninput = () => following.restart();
  const { close } = openDialog({ title: `${task.id} waits for…`, content: [search, found], tall: true, onClose: following.stop });
}

/** @param {TaskDetail} task @param {(id: string) => void} open */
export function linksOf(task, open) {
  const row = (/** @type {Relative} */ other) => taskRow(other, () => open(other.id));
  const unlink = (/** @type {Relative} */ { id }) =>
    iconButton(`Stop waiting for ${id}`, ICONS.close, () => attempt(() => write("POST", taskPath(task.id, "unlink"), { parent: id })));
  return [
    heading("Waits for", button("Add a link", () => chooseParent(task), "quiet")),
    h("div", { class: "group" }, task.waits_for.map((parent) => h("div", { class: "row linked" }, row(parent), unlink(parent)))),
    task.children.length > 0 && heading("Followed by"),
    h("div", { class: "group" }, task.children.map(row)),
  ];
}

/** A plain link cannot carry the token. @param {string} task @param {Attachment} attachment */
async function download(task, { id, name }) {
  const content = await api("GET", taskPath(task, `attachments/${id}`), undefined, { file: true, signal: AbortSignal.timeout(UPLOAD_MS) });
  // With this type, no browser shows it as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} task @param {File[]} files */
async function upload(task, files) {
  refuseLarge(files);
  for (const file of files) {
    toast(`Sending ${file.name}…`);
    await write("POST", taskPath(task, `attachments?name=${encodeURIComponent(file.name)}`), file, { signal: AbortSignal.timeout(UPLOAD_MS) });
    toast(`Attached ${file.name}.`);
  }
}

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** @param {TaskDetail} task */
export function attachmentsOf({ id, attachments }) {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    attempt(() => upload(id, files));
  };
  const row = (/** @type {Attachment} */ file) =>
    h("button", { class: "row", onclick: () => attempt(() => download(id, file)) }, h("span", { class: "grow" }, file.name), h("span", { class: "hint" }, size(file.size)));
  return [heading("Files", button("Attach a file", () => picker.click(), "quiet")), picker, h("div", { class: "group" }, attachments.map(row))];
}
