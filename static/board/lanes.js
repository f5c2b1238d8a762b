// The columns. A desk shows them side by side; a phone shows one, and a strip of them all to choose by and drop on.
/** @import { Status, Task, TaskList } from "./types.js" */
import { arrangeChildren, button, h, setText } from "../core/dom.js";
import { STATUS_NAMES, standingOf } from "./standing.js";
import { Ticket } from "./ticket.js";

export const PAGE = 50;

/** @type {Record<Status, string>} */
const WHEN_EMPTY = {
  triage: "Tasks set aside to think about.",
  todo: "Tasks that wait for other tasks.",
  ready: "Tasks that wait for their turn.",
  running: "No worker is running.",
  blocked: "Nothing is stuck.",
  review: "Finished work comes here for your approval.",
  done: "Work that you approved.",
  archived: "Nothing is put away.",
};
/** @type {Status[]} */
const MOST_TELLING_FIRST = ["review", "running", "blocked", "ready", "todo", "triage", "done"];
const briefly = new Intl.NumberFormat(undefined, { notation: "compact" }).format;

class Lane {
  /** How many of its tasks to read. */
  limit = PAGE;
  /** @type {Ticket[]} */
  tickets = [];
  #counts = [h("b"), h("b")];
  #list = h("ul", { class: "tickets" });
  #empty = h("p", { class: "lane-empty" });

  /** @param {Status} status @param {() => void} onMore */
  constructor(status, onMore) {
    this.status = status;
    const name = STATUS_NAMES[status];
    const showMore = () => {
      this.limit += PAGE;
      onMore();
    };
    this.more = button("", showMore, "quiet");
    this.stop = h("button", { class: "stop", "data-status": status, onclick: () => this.reveal() }, h("span", null, name), this.#counts[0]);
    this.element = h(
      "section",
      { class: "lane", "data-status": status, "aria-label": name },
      h("h2", null, name, this.#counts[1]),
      h("div", { class: "lane-body" }, this.#list, this.#empty, this.more),
    );
  }

  /** @param {Ticket[]} tickets @param {number} count @param {boolean} filtered */
  show(tickets, count, filtered) {
    this.tickets = tickets;
    arrangeChildren(this.#list, tickets.map(({ element }) => element));
    setText(this.#counts[0], briefly(count));
    setText(this.#counts[1], count.toLocaleString());
    this.stop.classList.toggle("none", count === 0);
    this.#empty.hidden = tickets.length > 0;
    setText(this.#empty, filtered ? "No task here matches." : WHEN_EMPTY[this.status]);
    this.more.hidden = count <= tickets.length;
    setText(this.more, `Show more (${(count - tickets.length).toLocaleString()})`);
  }

  get needed() {
    return this.tickets.some(({ task }) => standingOf(task).needed);
  }

  draw() {
    for (const ticket of this.tickets) ticket.draw();
    for (const each of [this.stop, this.element]) each.classList.toggle("needed", this.needed);
    this.stop.ariaDescription = this.needed ? "Needs you" : null;
  }

  reveal() {
    this.element.scrollIntoView({ inline: "start", block: "nearest" });
  }
}

export class Lanes {
  element = h("div", { class: "lanes", onscroll: () => this.#markCurrent() });
  strip = h("nav", { class: "strip", "aria-label": "Columns" });
  /** @type {Map<string, Ticket>} */
  tickets = new Map();
  /** @type {Lane[]} */
  shown = [];

  /** @param {() => void} onMore */
  constructor(onMore) {
    this.all = /** @type {Status[]} */ (Object.keys(STATUS_NAMES)).map((status) => new Lane(status, onMore));
  }

  /** @param {TaskList} list @param {{archived: boolean, filtered: boolean}} view */
  show({ tasks, counts }, { archived, filtered }) {
    const first = this.shown.length === 0;
    const focused = document.activeElement;
    const gone = new Map(this.tickets);
    const tickets = tasks.map((task) => this.#ticketOf(task));
    for (const { id } of tasks) gone.delete(id);
    for (const [id, ticket] of gone) {
      ticket.remove();
      this.tickets.delete(id);
    }
    for (const lane of this.all) lane.show(tickets.filter(({ task }) => task.status === lane.status), counts[lane.status], filtered);
    this.shown = this.all.filter(({ status }) => archived || status !== "archived");
    arrangeChildren(this.element, this.shown.map(({ element }) => element));
    arrangeChildren(this.strip, this.shown.map(({ stop }) => stop));
    this.draw();
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
    if (first) this.revealTelling();
    this.#markCurrent();
  }

  draw() {
    for (const lane of this.shown) lane.draw();
  }

  /** Turns to the column that most wants a look. */
  revealTelling() {
    const lanes = MOST_TELLING_FIRST.flatMap((status) => this.shown.filter((lane) => lane.status === status));
    (lanes.find((lane) => lane.needed) ?? lanes.find((lane) => lane.tickets.length))?.reveal();
  }

  /** The column that a phone shows. */
  get current() {
    return this.shown[Math.round((this.element.scrollLeft / this.element.scrollWidth) * this.shown.length)];
  }

  /** @param {EventTarget | null} node */
  ticketAt(node) {
    return node instanceof Element ? this.tickets.get(node.closest(".ticket")?.getAttribute("data-task") ?? "") : undefined;
  }

  close() {
    for (const ticket of this.tickets.values()) ticket.remove();
  }

  /** @param {Task} task */
  #ticketOf(task) {
    const ticket = this.tickets.get(task.id) ?? new Ticket(task);
    ticket.task = task;
    this.tickets.set(task.id, ticket);
    return ticket;
  }

  #markCurrent() {
    const { current } = this;
    for (const lane of this.shown) lane.stop.ariaCurrent = `${lane === current}`;
  }
}
