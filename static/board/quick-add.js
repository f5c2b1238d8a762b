/** @import { TaskDetail } from "./types.js" */
import { ICONS, button, h, icon } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { stored } from "../core/storage.js";
import { draftOf, keepDraft, promptOfDraft } from "../sheet/drafts.js";
import { rules, write } from "./data.js";
import { choice, newKey, offer, unsent } from "./fields.js";
import { profileChoices, showNewTask } from "./form.js";

const DRAFT = "task:title";

/** @param {() => {board?: string, tenant?: string}} place Where new tasks go. @param {(task: TaskDetail) => void} onAdded */
export function quickAdd(place, onAdded) {
  // It is kept with the title, so that sending that again, even after a reload, cannot add a second task.
  let key = promptOfDraft(DRAFT) ?? newKey();
  const looks = { class: "field", placeholder: "Add a task", enterkeyhint: "send", autocomplete: "off", maxlength: 300 };
  const title = h("input", { ...looks, "aria-label": "Title of a new task", value: draftOf(DRAFT), oninput: keep });
  const profile = choice([], "", { "aria-label": "Profile of the new task", onchange: () => stored.set("task-profile", profile.value) });
  const send = h("button", { class: "send", "aria-label": "Add" }, icon(ICONS.plus));

  function keep() {
    key = newKey();
    keepDraft(DRAFT, title.value, key);
  }

  /** @param {string} sent @param {TaskDetail} task */
  function added(sent, task) {
    title.value = unsent(title.value, sent);
    keep();
    onAdded(task);
  }

  async function add() {
    const sent = title.value;
    if (!sent.trim()) return showForm();
    const fields = { ...place(), title: sent, profile: profile.value || null, idempotency_key: key };
    send.disabled = true;
    added(sent, await write("POST", "api/tasks", fields).finally(() => (send.disabled = false)));
  }

  function showForm() {
    const sent = title.value;
    return showNewTask({ ...place(), profile: profile.value, ...(sent.trim() && { title: sent }) }, (task) => added(sent, task));
  }

  const options = h("div", { class: "add-options" }, profile, button("More…", () => attempt(showForm), "quiet"));
  const element = h("form", { class: "quick-add", "aria-label": "Add a task" }, title, options, send);
  element.onsubmit = (event) => {
    event.preventDefault();
    attempt(add);
  };
  const update = () => offer(profile, profileChoices(), rules.profiles.find((name) => name === stored.get("task-profile")) ?? "");
  update();
  return { element, update, focus: () => title.focus() };
}
