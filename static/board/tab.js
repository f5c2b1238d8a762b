// What is loaded once there is a board: its tab, the count on it, and the ways in from a push and from a card.
/** @import { Glance } from "./types.js" */
import { fill, h } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { addCardAction, addTab, setOtherNeeds } from "../core/registry.js";
import { onTopic } from "../core/store.js";
import { showTab } from "../sheet/app.js";

const MOST_COUNTED = 99;

const badge = h("span", { class: "badge", hidden: true });
const tab = { label: "Board", badge, load: () => import("./board.js") };
/** @type {Glance["workers"]} */
let workers = {};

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
  const id = workers[card.id];
  return id && !document.querySelector(".drawer") ? { label: `Open task ${id}`, run: () => openTask(id) } : null;
});
onTopic("board", (/** @type {Glance} */ glance) => {
  const count = glance.needs_you;
  workers = glance.workers;
  badge.hidden = count === 0;
  fill(badge, Math.min(count, MOST_COUNTED), count > MOST_COUNTED && "+", h("span", { class: "spoken" }, " waiting for you"));
  setOtherNeeds({ count, noun: "task", open: openBoard });
});
addEventListener("hashchange", followLink);
followLink();
