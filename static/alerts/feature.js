// The part of alerts that loads with the sheet: mutes, and keeping the subscription and the tray current.
import { api, cardPath } from "../core/api.js";
import { iconButton } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { addCardAction, addCardChip, addHeaderItem, addSettingsSection, onForeground, refresh } from "../core/registry.js";
import { stored } from "../core/storage.js";
import { onTopic } from "../core/store.js";

const BELL = "M6 16v-5a6 6 0 0 1 12 0v5l1.5 2h-15zM10.5 21h3";

/** When each muted card's mute ends, in epoch seconds. @type {Record<string, number | null>} */
let mutes = {};

/** @param {number} seconds Since the epoch. */
export const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString([], { timeStyle: "short" });

const settings = () => import("./settings.js");

/** Shows until notifications have been considered on this device, and again while they fail. */
export const bell = iconButton("Set up notifications", BELL, () => attempt(async () => (await settings()).show()));
bell.hidden = Boolean(stored.get("push"));
addHeaderItem(bell);

addSettingsSection({ title: "Notifications", order: 5, load: settings });

onTopic("mutes", (value) => {
  mutes = value;
  refresh();
});

addCardChip(({ id }) => {
  const until = mutes[id];
  return id in mutes ? { text: "muted", title: until ? `Muted until ${clock(until)}` : "Muted until you unmute it" } : null;
});

addCardAction(({ id }) => {
  /** @param {string} label @param {number | null} minutes */
  const action = (label, minutes) => ({ label, run: () => api("POST", cardPath(id, "mute"), { minutes }) });
  return id in mutes ? action("Unmute", 0) : [action("Mute for an hour", 60), action("Mute until unmuted", null)];
});

onForeground(async () => {
  if (globalThis.Notification?.permission !== "granted") return;
  const [{ tidyTray }, { renew }] = await Promise.all([import("./tray.js"), import("./subscription.js")]);
  tidyTray();
  try {
    const status = await renew();
    if (status) bell.hidden = !status.last_error;
    bell.classList.toggle("bad", Boolean(status?.last_error));
  } catch {
    // Offline, most likely, which the sheet says. Settings shows any other cause.
  }
});

navigator.serviceWorker?.addEventListener("message", ({ data }) => {
  if (data?.type === "open-link" && data.link) location.hash = data.link;
});
