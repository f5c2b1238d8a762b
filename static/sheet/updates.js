import { feed } from "../core/feed.js";
import { onForeground } from "../core/registry.js";
import { isHandsOn } from "./hands.js";
import { isAnyPending } from "./replies.js";

function reloadWhenFree() {
  if (isHandsOn() || isAnyPending() || document.querySelector("dialog[open]")) setTimeout(reloadWhenFree, 1000);
  else location.reload();
}

/** Installs the offline shell, and moves to a new version as soon as that interrupts nothing. */
export function keepUpToDate() {
  const workers = navigator.serviceWorker;
  if (!workers) return; // Plain HTTP has none, except on loopback.
  let installed = Boolean(workers.controller);
  workers.addEventListener("controllerchange", () => {
    if (installed) reloadWhenFree();
    installed = true;
  });
  const check = async () => {
    try {
      const registration = await workers.register("worker.js");
      await registration.update();
    } catch {
      // Offline: the next connection checks again.
    }
  };
  const checkIfLive = () => feed.status === "live" && check();
  feed.changed.on(checkIfLive);
  onForeground(checkIfLive);
}
