// Puts the page together: header, tabs and sheet.
/** @import { Cleanup, Tab } from "../core/types.js" */
import { changeDetector, fill, h } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { attempt, toast } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { cardsChanged } from "../core/store.js";
import { dropOldDrafts } from "./drafts.js";
import { header } from "./header.js";
import { onKey } from "./keyboard.js";
import { empty, problems, staleBanner } from "./notices.js";
import { settleLeftovers } from "./replies.js";
import { reveal, sheet } from "./sheet.js";

const CARD_WAIT_MS = 4000;

const tabBar = h("nav", { class: "tabs segments", "aria-label": "Views", hidden: true });
const home = h("div", null, sheet, empty);
const tabsChanged = changeDetector();
/** @type {{tab: Tab, container: HTMLElement, cleanup?: Cleanup} | null} */
let current = null;

/** @param {Tab | null} tab Null is the sheet. */
export function showTab(tab) {
  if (tab === (current?.tab ?? null)) return;
  current?.cleanup?.();
  current?.container.remove();
  /** @type {typeof current} */
  const opened = (current = tab && { tab, container: h("div", { class: "tab-page" }) });
  home.hidden = opened !== null;
  drawTabs();
  if (!opened) return;
  home.after(opened.container);
  attempt(async () => {
    opened.cleanup = await (await opened.tab.load()).render(opened.container);
    if (current !== opened) opened.cleanup?.();
  });
}

function drawTabs() {
  if (current && !registry.tabs.has(current.tab)) showTab(null);
  const tabs = [null, ...registry.tabs];
  tabBar.hidden = tabs.length === 1;
  const tabButton = (/** @type {Tab | null} */ tab) => h("button", { onclick: () => showTab(tab) }, tab?.label ?? "Sessions", tab?.badge);
  if (tabsChanged(tabs)) fill(tabBar, tabs.map(tabButton));
  tabs.forEach((tab, index) => tabBar.children[index].setAttribute("aria-current", `${tab === (current?.tab ?? null)}`));
}

/** Brings a card into view, ready to answer, waiting a moment for one that the feed has yet to bring. @param {string} id */
export function openCard(id) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  showTab(null);
  let timer = 0;
  const stop = () => {
    clearTimeout(timer);
    for (const stopListening of listeners) stopListening();
  };
  const giveUp = () => {
    timer = 0;
    if (feed.status !== "live") return;
    stop();
    toast("That session is gone.");
  };
  const look = () => {
    if (feed.status !== "live") return;
    if (reveal(id)) stop();
    else timer ||= setTimeout(giveUp, CARD_WAIT_MS);
  };
  const listeners = [feed.changed.on(look), cardsChanged.on(look)];
  look();
}

function followLink() {
  const id = new URLSearchParams(location.hash.slice(1)).get("card");
  if (!id) return;
  history.replaceState(null, "", location.pathname);
  openCard(id);
}

export function startApp() {
  fill(document.body, header, h("main", null, tabBar, problems, home, staleBanner));
  registry.changed.on(drawTabs);
  addEventListener("keydown", (event) => current || onKey(event));
  addEventListener("hashchange", followLink);
  navigator.serviceWorker?.addEventListener("message", ({ data }) => data?.type === "open-card" && openCard(data.id));
  navigator.serviceWorker?.startMessages();
  followLink();
  dropOldDrafts();
  settleLeftovers();
}
