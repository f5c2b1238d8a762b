// The way to the first task, before there is a tab.
import { button, fill, h } from "../core/dom.js";
import { attempt } from "../core/overlays.js";

/** @param {HTMLElement} container */
export function render(container) {
  const onAdded = async () => {
    container.closest("dialog")?.close();
    (await import("./tab.js")).openBoard();
  };
  const add = async () => (await import("./form.js")).showNewTask({}, onAdded);
  fill(
    container,
    h("p", { class: "hint" }, "Queue work for agents. Each task runs in a session that you can watch and answer, and comes back for your review."),
    button("Add a task", () => attempt(add)),
  );
}
