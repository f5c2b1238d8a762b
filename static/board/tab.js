// What is loaded once there is a board: its tab, the count on it, and the ways in from a push and from a card.
/** @import { Task } from "./types.js" */
import { fill, h } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { addCardAction, addTab } from "../core/registry.js";
import { showTab } from "../sheet/app.js";
import { follow, listTasks } from "./data.js";
import { activeRun, waitsForYou } from "./standing.js";

const MOST_COUNTED = 99;
const COUNT_EVERY_MS = 2000;

const badge = h("span", { class: "badge", hidden: true });
const tab = { label: "Board", badge, load: () => import("./board.js") };
/** @type {Task[]} */
let running = [];

export const openBoard = () => showTab(tab);

/** @param {string} id */
async function openTask(id) {
  await (await import("./drawer.js")).openDrawer(id);
}

function followLink() {
  const id = new URLSearchParams(location.hash.slice(1)).get("task");
  if (!id) return;
  history.replaceState(null, "", location.pathname);
  openBoard();
  attempt(() => openTask(id));
}

addTab(tab).setVisible(true);
addCardAction((card) => {
  const task = running.find((each) => activeRun(each)?.card === card.id);
  return task && !document.querySelector(".drawer") ? { label: `Open task ${task.id}`, run: () => openTask(task.id) } : null;
});
follow({
  read: () => Promise.all([listTasks({ status: "running" }), listTasks({ status: "blocked", per_status: 2 * MOST_COUNTED })]),
  show([{ tasks, counts }, blocked]) {
    running = tasks;
    const count = counts.review + [...tasks, ...blocked.tasks].filter(waitsForYou).length;
    const mayBeMore = count > MOST_COUNTED || blocked.tasks.length < blocked.counts.blocked;
    badge.hidden = count === 0;
    fill(badge, Math.min(count, MOST_COUNTED), mayBeMore && "+", h("span", { class: "spoken" }, " waiting for you"));
  },
  restMs: COUNT_EVERY_MS,
});
addEventListener("hashchange", followLink);
followLink();
