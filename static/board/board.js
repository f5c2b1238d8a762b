// The Board tab.
/** @import { Task } from "./types.js" */
import { api } from "../core/api.js";
import { button, changeDetector, fill, h } from "../core/dom.js";
import { toast } from "../core/overlays.js";
import { cardsChanged, onTopic, topics } from "../core/store.js";
import { isHandsOn } from "../sheet/hands.js";
import { follow, listTasks, loadRules } from "./data.js";
import { enableDragging } from "./drag.js";
import { taskFilters } from "./filters.js";
import { boardKeys } from "./keys.js";
import { Lanes, PAGE } from "./lanes.js";
import { quickAdd } from "./quick-add.js";
import { STATUS_NAMES } from "./standing.js";

const AGES_EVERY_MS = 20_000;

/** A task that moved between two listings is in both. @param {Task[]} tasks */
function latestOf(tasks) {
  /** @type {Map<string, Task>} */
  const byId = new Map();
  for (const task of tasks) {
    if (task.revision < (byId.get(task.id)?.revision ?? 0)) continue;
    byId.delete(task.id);
    byId.set(task.id, task);
  }
  return [...byId.values()];
}

/** @param {HTMLElement} container */
export function render(container) {
  const lanes = new Lanes(() => following.restart());
  const filters = taskFilters(() => following.restart());
  const adder = quickAdd(placeOfNew, onAdded);
  const problem = h("div", { class: "board-problem stack", role: "alert" });
  const isPressed = enableDragging(lanes);
  const filtersChanged = changeDetector();
  let failure = "";
  let justAdded = "";
  let redraw = 0;

  function placeOfNew() {
    const { board, tenant } = filters.values();
    return { board: board || undefined, tenant: tenant || undefined };
  }

  /** @param {Task} task */
  function onAdded({ id, status }) {
    toast(`Added ${id} to ${STATUS_NAMES[status]}.`);
    justAdded = id;
  }

  async function read() {
    const wanted = filters.values();
    const longer = lanes.shown.filter(({ limit }) => limit > PAGE);
    const [stats, , ...lists] = await Promise.all([
      api("GET", "api/board/stats"),
      loadRules(),
      listTasks({ ...wanted, per_status: PAGE }),
      ...longer.map(({ status, limit }) => listTasks({ ...wanted, status, per_status: limit })),
    ]);
    return { wanted, stats, counts: lists[0].counts, tasks: latestOf(lists.flatMap(({ tasks }) => tasks)) };
  }

  /** @param {Awaited<ReturnType<typeof read>>} board */
  function show({ wanted: { archived, ...narrowing }, stats, ...list }) {
    report("");
    filters.update(stats);
    adder.update();
    lanes.show(list, { archived, filtered: Object.values(narrowing).some(Boolean) });
    if (filtersChanged(narrowing) && !lanes.current?.tickets.length) lanes.revealTelling();
    lanes.tickets.get(justAdded)?.element.scrollIntoView({ block: "nearest", inline: "center" });
    justAdded = "";
  }

  /** The page already shows a fault that the server has announced. @param {string} message */
  function report(message) {
    failure = message;
    const isNews = message && !topics.get("problems")?.includes(message);
    fill(problem, isNews && [h("p", { class: "notice bad" }, message), button("Try again", () => following.restart())]);
  }

  /** For what changes without the board: ages, and the state of a worker's card. */
  function drawSoon() {
    redraw ||= setTimeout(() => {
      redraw = 0;
      if (isPressed() || isHandsOn()) drawSoon();
      else lanes.draw();
    }, 200);
  }

  container.classList.add("board");
  fill(container, adder.element, filters.toggle, filters.element, problem, lanes.strip, lanes.element);
  const mustWait = (/** @type {boolean} */ asked) => isPressed() || (!asked && isHandsOn());
  const following = follow({ read, show, fail: ({ message }) => report(message), mustWait });
  const listening = new AbortController();
  addEventListener("keydown", boardKeys(lanes, { n: adder.focus, "/": filters.focus }), listening);
  const ageing = setInterval(drawSoon, AGES_EVERY_MS);
  const stops = [following.stop, cardsChanged.on(drawSoon), onTopic("problems", () => report(failure))];
  return () => {
    for (const stop of stops) stop();
    listening.abort();
    clearInterval(ageing);
    clearTimeout(redraw);
    lanes.close();
  };
}
