import { startFeed } from "./core/feed.js";
import { attempt } from "./core/overlays.js";
import { stored } from "./core/storage.js";
import { features } from "./features.js";
import { startApp } from "./sheet/app.js";
import { keepUpToDate } from "./sheet/updates.js";

/** Safari lays the keyboard over the page, so overlays size themselves from what is left. */
function followKeyboard() {
  const measure = () => {
    if (!visualViewport || visualViewport.scale > 1.01) return;
    const { height, offsetTop } = visualViewport;
    const sizes = { visible: height, "visible-top": offsetTop, keyboard: innerHeight - height - offsetTop };
    for (const [name, size] of Object.entries(sizes)) {
      document.documentElement.style.setProperty(`--${name}`, `${Math.max(0, size)}px`);
    }
  };
  visualViewport?.addEventListener("resize", measure);
  visualViewport?.addEventListener("scroll", measure);
}

const isPairingLink = () => location.hash.startsWith("#pair=");

followKeyboard();
addEventListener("hashchange", () => isPairingLink() && location.reload());
if (!stored.get("token") || isPairingLink()) await (await import("./views/pairing.js")).ensurePaired();
startApp();
startFeed();
for (const load of features) attempt(load);
keepUpToDate();
