// One task in a column.
/** @import { Move, Task } from "./types.js" */
import { ICONS, changeDetector, fill, h, iconButton, setText } from "../core/dom.js";
import { attempt, openMenu, toast } from "../core/overlays.js";
import { openDrawer } from "./drawer.js";
import { liveCard } from "./live-card.js";
import { makeMove, movesOf } from "./moves.js";
import { STATUS_NAMES, cardOf, since, standingOf } from "./standing.js";

/** From a menu or a drop. Work is approved only in the drawer, below its summary. @param {Task} task @param {Move} move */
export async function moveFromColumn(task, move) {
  if (move.verb === "approve") await openDrawer(task.id);
  else if (await makeMove(task, move)) toast(`${task.id} ${move.target === "todo" ? "is queued" : `went to ${STATUS_NAMES[move.target]}`}.`);
}

export class Ticket {
  #title = h("span");
  #standing = h("div", { class: "ticket-standing" });
  #facts = h("p", { class: "ticket-facts" });
  #card = liveCard(false);
  #changed = changeDetector();
  opener = h("button", { class: "ticket-title", onclick: () => attempt(() => openDrawer(this.task.id)) }, this.#title);

  /** @param {Task} task */
  constructor(task) {
    /** The task as shown. */
    this.task = task;
    const menu = iconButton(`Move ${task.id}`, ICONS.more, () => this.showMenu());
    this.element = h("li", { class: "ticket", "data-task": task.id }, this.opener, this.#standing, this.#card.element, this.#facts, menu);
  }

  draw() {
    const { task, element } = this;
    const standing = standingOf(task);
    const { look, word, why, needed } = standing;
    const facts = [
      task.priority ? `${task.priority > 0 ? "↑" : "↓"}${Math.abs(task.priority)}` : "",
      task.profile,
      task.board !== "default" && task.board,
      task.tenant,
    ].filter(Boolean);
    const age = since(task.moved_at);
    this.#card.show(task.status === "running" ? cardOf(task)?.id : undefined);
    if (!this.#changed(task.title, standing, facts, age)) return;
    element.classList.toggle("needed", needed);
    setText(this.#title, task.title);
    fill(
      this.#standing,
      word && h("p", { class: "standing", "data-look": look }, h("span", { class: "light" }), word),
      why && h("p", { class: "why" }, why),
    );
    fill(this.#facts, h("b", null, task.id), h("span", null, facts.join(" · ")), h("time", null, age));
  }

  showMenu() {
    const { task } = this;
    const actions = movesOf(task).map((move) => ({
      label: move.verb === "approve" ? "Review and approve" : move.label,
      danger: move.target === "archived",
      run: () => moveFromColumn(task, move),
    }));
    openMenu(task.title, actions);
  }

  remove() {
    this.#card.show();
    this.element.remove();
  }
}
