// The drawer's buttons. They are behind a gate, so that a tap reaches only the task as it was when the tap began.
/** @import { Move, TaskDetail } from "./types.js" */
import { ICONS, changeDetector, fill, h, icon, setText } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { openMenu, toast } from "../core/overlays.js";
import { Gate } from "../sheet/gate.js";
import { Sighting } from "../sheet/sighting.js";
import { showEdit } from "./form.js";
import { makeMove, movesOf } from "./moves.js";
import { isUnconfirmed } from "./standing.js";

/** The moves that get a button of their own, where they are legal. The rest are in the menu. @param {TaskDetail} task */
function foremost(task) {
  if (isUnconfirmed(task)) return ["retry"];
  return task.status === "running" ? ["pause"] : ["approve", "unblock", "pause", "retry"];
}

export class Decision {
  /** Why the last move failed. It goes above the task, whose new state is then read from the top. */
  refusal = h("p", { class: "notice bad", role: "alert" });
  element = h("div", { class: "decision actions" });
  #gate = new Gate(this.element, "task");
  #top = 0;
  #reworded = changeDetector();
  #changed = changeDetector();
  #busy = false;
  #summary = new Sighting();
  #state;

  /** @param {HTMLElement} state Says how the task stands, and holds the summary of its work. */
  constructor(state) {
    this.#state = state;
  }

  /** @param {TaskDetail} task */
  update(task) {
    this.task = task;
    const changed = this.#changed(task.revision, isUnconfirmed(task));
    if (changed) this.#draw(task);
    if (this.#reworded(task.title, task.body) || this.#top !== this.element.offsetTop || changed) this.deafen();
    this.block();
  }

  deafen() {
    this.#top = this.element.offsetTop;
    this.#gate.deafen();
  }

  block() {
    this.#gate.block(feed.status === "stale", this.#busy);
  }

  /** @param {TaskDetail} task */
  #draw(task) {
    const moves = movesOf(task);
    const own = moves.filter(({ verb }) => foremost(task).includes(verb));
    const leads = (/** @type {Move} */ { verb }) => verb === "approve" || verb === "unblock" || isUnconfirmed(task);
    const others = moves
      .filter((move) => !own.includes(move))
      .map((move) => ({ label: move.label, danger: move.target === "archived", run: () => this.#make(task, move) }));
    const menu = () => openMenu(task.title, [{ label: "Edit", run: () => showEdit(this.task ?? task) }, ...others]);
    this.#summary.watch(this.#state.querySelector(".standing"));
    const hadFocus = this.element.contains(document.activeElement);
    fill(
      this.element,
      own.map((move) => this.#gate.button({ class: leads(move) ? "button primary" : "button" }, move.label, () => this.#make(task, move))),
      own.length < 2 && this.#gate.button({ class: "button" }, "Edit", () => showEdit(this.task ?? task)),
      this.#gate.button({ class: "button more", "aria-label": "More moves" }, icon(ICONS.more), menu),
    );
    // Not onto a new button, where a second Enter would make another move.
    if (hadFocus) /** @type {HTMLElement | null} */ (this.element.closest(".dialog-body"))?.focus();
  }

  /** @param {TaskDetail} task @param {Move} move */
  async #make(task, move) {
    if (move.verb === "approve" && !this.#summary.wasSeen) {
      this.#state.scrollIntoView({ block: "start" });
      this.deafen();
      return toast("Not approved: this summary began out of view. Here it is.");
    }
    setText(this.refusal, "");
    this.#busy = true;
    this.block();
    try {
      await makeMove(task, move);
    } catch (error) {
      setText(this.refusal, /** @type {Error} */ (error).message);
      this.refusal.scrollIntoView({ block: "nearest" });
    }
    this.#busy = false;
    this.block();
    this.deafen();
  }
}
