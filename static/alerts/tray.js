// Closing the notifications that no longer apply.
/** @import { Server } from "../core/types.js" */
import { changeDetector } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { cards, cardsChanged, topics } from "../core/store.js";

const changed = changeDetector();
let justOpened = false;

/** The tags, as the server gives them, of the notifications that still apply. */
function applying() {
  const needy = [...cards.values()].filter(({ state, unseen, unsure }) => state === "ask" || state === "dead" || unseen || unsure);
  /** @type {Server[]} */
  const servers = topics.get("servers") ?? [];
  const tags = [
    ...needy.map(({ id }) => `card:${id}`),
    ...servers.filter(({ status }) => status === "unreachable").map(({ name }) => `box:${name}`),
  ];
  return tags.length ? [...tags, "summary"] : [];
}

async function tidy() {
  if (document.hidden || feed.status !== "live") return;
  const tags = applying();
  const opened = justOpened;
  justOpened = false;
  if (!changed(tags) && !opened) return;
  const registration = await navigator.serviceWorker.getRegistration();
  for (const notification of (await registration?.getNotifications()) ?? []) {
    // A one-off notice has no state to compare with, so it stays until the app is next opened.
    const followsState = /^(card:|box:|summary$)/.test(notification.tag);
    if (followsState ? !applying().includes(notification.tag) : opened) notification.close();
  }
}

export function tidyTray() {
  justOpened = true;
  tidy();
}

cardsChanged.on(tidy);
feed.changed.on(tidy);
