// Every field of a task, for adding one and for editing it.
/** @import { TaskDetail } from "./types.js" */
import { h } from "../core/dom.js";
import { loadStyles } from "../core/overlays.js";
import { VERBATIM, labelled, openForm } from "../sessions/form.js";
import { draftOf, keepDraft } from "../sheet/drafts.js";
import { loadRules, rules, taskPath, write } from "./data.js";
import { choice, newKey, submitOnControlEnter } from "./fields.js";

await loadStyles(new URL("board.css", import.meta.url));

const WORKSPACES = [["scratch", "Scratch folder"], ["dir", "A folder of yours"], ["worktree", "Git worktree"]];
const DRAFT = "task:form";

export const profileChoices = () => [["", "No profile"], ...rules.profiles];

/** As a datetime-local field holds it. @param {number} seconds */
function localTime(seconds) {
  const date = new Date(seconds * 1000);
  return new Date(+date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {Partial<TaskDetail>} task */
function taskFields(task) {
  const [, place, path] = /^(\w*):?(.*)/s.exec(task.workspace ?? "scratch") ?? [];
  const title = h("input", { class: "field", value: task.title, required: true, maxlength: 300, autofocus: !task.title });
  const body = h("textarea", { class: "field", rows: 4, maxlength: 100_000, onkeydown: submitOnControlEnter }, task.body);
  const profile = choice(profileChoices(), task.profile ?? "");
  const workspace = choice(WORKSPACES, place, { onchange: showFolder });
  const folder = h("input", { ...VERBATIM, value: path, placeholder: "/absolute/path" });
  const folderPart = labelled("Folder", folder);
  const priority = h("input", { class: "field", type: "number", min: -1000, max: 1000, value: task.priority || null, placeholder: "0" });
  const minutes = task.max_runtime && +(task.max_runtime / 60).toFixed(2);
  const limit = h("input", { class: "field", type: "number", min: 0, step: "any", value: minutes, placeholder: "None" });
  const start = h("input", { class: "field", type: "datetime-local", value: task.start_at && localTime(task.start_at) });
  const board = h("input", { ...VERBATIM, value: task.board, placeholder: "default", maxlength: 200 });
  const accept = h("input", { type: "checkbox", checked: task.auto_accept });
  const pair = (/** @type {HTMLElement[]} */ ...parts) => h("div", { class: "pair" }, parts);

  function showFolder() {
    folderPart.hidden = workspace.value === "scratch";
  }
  showFolder();
  const fields = [
    labelled("Title", title),
    labelled("What to do", body),
    pair(labelled("Profile", profile), labelled("Workspace", workspace)),
    folderPart,
    h(
      "details",
      { class: "fold" },
      h("summary", null, "Priority, timing and review"),
      h(
        "div",
        { class: "stack" },
        pair(labelled("Priority", priority), labelled("Limit in minutes", limit)),
        labelled("Not before", start),
        labelled("Board", board),
        h("label", { class: "check" }, accept, "Accept the work without review"),
      ),
    ),
  ];
  const values = () => ({
    title: title.value,
    body: body.value,
    profile: profile.value || null,
    workspace: folderPart.hidden ? "scratch" : `${workspace.value}:${folder.value.trim()}`,
    priority: Number(priority.value),
    max_runtime: Number(limit.value) * 60 || null,
    start_at: start.value ? +new Date(start.value) / 1000 : null,
    board: board.value.trim() || "default",
    auto_accept: accept.checked,
  });
  return { fields, values };
}

/** @param {Partial<TaskDetail>} given What is known already. @param {(task: TaskDetail) => unknown} onAdded */
export async function showNewTask(given, onAdded) {
  await loadRules();
  const { fields, values } = taskFields({ ...JSON.parse(draftOf(DRAFT) || "{}"), ...given });
  let key = newKey();
  const submit = async () => {
    const task = await write("POST", "api/tasks", { ...values(), tenant: given.tenant, idempotency_key: key });
    keepDraft(DRAFT, "");
    onAdded(task);
  };
  openForm({ title: "New task", action: "Add", fields, submit }).form.oninput = () => {
    const { title, body } = values();
    key = newKey();
    keepDraft(DRAFT, JSON.stringify({ title, body }));
  };
}

/** Sends only what the person changed, so that it undoes nobody else's edit. @param {TaskDetail} task */
export function showEdit(task) {
  const { fields, values } = taskFields(task);
  /** @type {Record<string, unknown>} */
  const before = values();
  const changes = () => Object.fromEntries(Object.entries(values()).filter(([name, value]) => value !== before[name]));
  const caveat = task.status === "running" && h("p", { class: "hint" }, "The worker that is running keeps what it started with.");
  openForm({ title: `Edit ${task.id}`, action: "Save", fields: [...fields, caveat], submit: () => write("PATCH", taskPath(task.id), changes()) });
}
