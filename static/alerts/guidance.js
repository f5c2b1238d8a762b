// Why this browser cannot take pushes yet, and the way there.
import { h, icon } from "../core/dom.js";

const SHARE = "M12 15V3m-4 4 4-4 4 4M8 10H5v11h14V10h-3";

// An iPad calls itself a Mac, but no Mac has a touch screen.
const isIos = () => /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
const isInstalled = () => matchMedia("(display-mode: standalone)").matches || Reflect.get(navigator, "standalone");

function homeScreenSteps() {
  const name = (/** @type {string} */ text) => h("b", null, text);
  const steps = [
    ["Tap ", icon(SHARE), name(" Share"), " in the browser's toolbar or its menu."],
    ["Choose ", name("Add to Home Screen"), ", then ", name("Add"), "."],
    ["Get a pairing code: here under ", name("Settings, Add a device"), ", or with ", h("code", null, "vigilo pair"), "."],
    ["Open vigilō from the Home Screen, type the code, and tap the bell."],
  ];
  return [
    h("p", null, "On an iPhone or iPad, only an app on the Home Screen can notify you."),
    h("ol", { class: "group push-steps" }, steps.map((step) => h("li", { class: "row" }, h("span", { class: "grow" }, step)))),
  ];
}

/** What stands in the way of notifications, or null if nothing does. */
export function obstacle() {
  const say = (/** @type {string} */ text) => [h("p", null, text)];
  if (!isSecureContext) return say("Notifications need HTTPS. Run vigilo setup on your box, and open the address that it gives.");
  if (isIos() && !isInstalled()) return homeScreenSteps();
  if (!("PushManager" in globalThis && "Notification" in globalThis && navigator.serviceWorker)) {
    return say(isIos() ? "Notifications need iOS 16.4 or later." : "This browser cannot take notifications. A private window often cannot.");
  }
  if (Notification.permission !== "denied") return null;
  const where = isIos() ? "Settings, Notifications, vigilō" : "the browser's settings for this site";
  return say(`Notifications are blocked. Allow them in ${where}, then come back.`);
}
