// The tasks that one waits for, and those that wait for it.
/** @import { Relative, TaskDetail } from "./types.js" */
import { ICONS, button, fill, h, iconButton } from "../core/dom.js";
import { attempt, openDialog, toast } from "../core/overlays.js";
import { VERBATIM } from "../sessions/form.js";
import { follow, listTasks, taskPath, write } from "./data.js";
import { heading } from "./parts.js";
import { STATUS_NAMES } from "./standing.js";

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
