// One task, whole and live. Each part is drawn again only when it changes, so focus and half-typed text stay.
/** @import { Child } from "../core/dom.js" */
/** @import { TaskDetail } from "./types.js" */
import { api } from "../core/api.js";
import { ICONS, changeDetector, fill, h, icon, setText } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { attempt } from "../core/overlays.js";
import { cardsChanged } from "../core/store.js";
import { isHandsOn } from "../sheet/hands.js";
import { deafenMoved } from "../sheet/views.js";
import { attachmentsOf } from "./attachments.js";
import { follow, loadRules, taskPath, write } from "./data.js";
import { Decision } from "./decision.js";
import { keptField } from "./fields.js";
import { historyOf, runsOf } from "./history.js";
import { liveCard } from "./live-card.js";
import { commentsOf, describe, stateOf } from "./parts.js";
import { linksOf } from "./relatives.js";
import { STATUS_NAMES, cardOf, standingOf } from "./standing.js";

/** @param {(task: TaskDetail) => unknown} source What it shows. @param {(task: TaskDetail) => Child[]} draw @param {HTMLElement} [element] */
function part(source, draw, element = h("section", { class: "part" })) {
  const changed = changeDetector();
  return { element, update: (/** @type {TaskDetail} */ task) => changed(source(task)) && fill(element, draw(task)) };
}

/** @param {string} id */
function commentBox(id) {
  const text = keptField(`${id}:comment`, { rows: 1, placeholder: "Add a comment", "aria-label": "Comment" });
  const send = h("button", { class: "send", "aria-label": "Add the comment" }, icon(ICONS.send));
  const form = h("form", { class: "compose" }, text.element, send);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (send.disabled || !text.element.value.trim()) return;
    send.disabled = true;
    await attempt(() => text.spend((value) => write("POST", taskPath(id, "comments"), { text: value })));
    send.disabled = false;
  };
  return form;
}

/**
 * Returns the way to stop.
 * @param {string} id
 * @param {{heading: HTMLElement, container: HTMLElement}} drawer
 * @param {(id: string) => void} open Shows another task.
 */
export function showDetail(id, { heading, container }, open) {
  /** @type {TaskDetail | undefined} */
  let shown;
  const problem = h("p", { class: "notice bad", role: "alert" });
  const card = liveCard(true);
  const parts = {
    status: part((task) => task.status, (task) => [`Task ${id}`, h("span", { class: "chip" }, STATUS_NAMES[task.status])], heading),
    title: part((task) => task.title, (task) => [task.title], h("h3", { class: "task-title" })),
    state: part((task) => [task.revision, cardOf(task) && task.status === "running" ? null : standingOf(task)], stateOf),
    about: part(describe.source, describe.draw),
    comments: part((task) => task.comments.length, commentsOf),
    links: part((task) => [task.waits_for, task.children], (task) => linksOf(task, open)),
    files: part((task) => task.attachments, attachmentsOf),
    runs: part((task) => task.runs, runsOf),
    history: part((task) => task.events.at(-1)?.id, historyOf, h("ol", { class: "events" })),
  };
  const { title, state, about, comments, links, files, runs, history } = parts;
  const decision = new Decision(state.element);
  const content = [
    decision.refusal,
    title.element,
    state.element,
    card.element,
    decision.element,
    about.element,
    h("div", { class: "part" }, comments.element, commentBox(id)),
    links.element,
    files.element,
    runs.element,
    h("details", { class: "fold" }, h("summary", null, "History"), history.element),
  ];

  /** @param {TaskDetail} task */
  function show(task) {
    if (!shown) container.append(...content);
    shown = task;
    setText(problem, "");
    for (const each of Object.values(parts)) each.update(task);
    card.show(cardOf(task)?.id);
    decision.update(task);
    deafenMoved();
  }

  fill(heading, `Task ${id}`);
  fill(container, problem);
  const following = follow({
    read: async () => (await Promise.all([api("GET", taskPath(id)), loadRules()]))[0],
    show,
    fail({ message }) {
      setText(problem, message);
      decision.deafen();
      deafenMoved();
    },
    mustWait: (asked) => !asked && isHandsOn(),
  });
  const listening = new AbortController();
  // Whatever a returning app or a closing dialog uncovers has only just appeared.
  for (const type of ["visibilitychange", "close"]) {
    document.addEventListener(type, () => decision.deafen(), { capture: true, signal: listening.signal });
  }
  const sizes = new ResizeObserver(() => decision.deafen());
  sizes.observe(card.element);
  const stops = [
    following.stop,
    feed.changed.on(() => decision.block()),
    cardsChanged.on(() => shown && cardOf(shown) && !card.element.firstChild && show(shown)),
  ];
  return () => {
    for (const stop of stops) stop();
    listening.abort();
    sizes.disconnect();
    card.show();
  };
}
