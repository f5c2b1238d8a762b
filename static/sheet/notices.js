// What is wrong, or why there is nothing to see, and what to do about it.
/** @import { Child } from "../core/dom.js" */
/** @import { Server } from "../core/types.js" */
import { unpair } from "../core/api.js";
import { button, changeDetector, fill, h, setText } from "../core/dom.js";
import { checkFeed, feed } from "../core/feed.js";
import { attempt } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { cards, cardsChanged, topics } from "../core/store.js";
import { age } from "../core/time.js";

export const problems = h("div", { class: "problems stack", role: "status" });
export const empty = h("div", { class: "empty" });
const staleAge = h("span");
export const staleBanner = h(
  "div",
  { class: "stale-banner", hidden: true },
  h("span", { class: "grow" }, h("b", null, "Reconnecting… "), "These screens are ", staleAge, " old. Check your network and Tailscale."),
);
const changed = changeDetector();

/** @param {Server[]} servers @returns {[string, Child[]] | null} */
function whyEmpty(servers) {
  const code = (/** @type {string} */ text) => h("code", null, text);
  if (feed.wrongLogin) {
    return ["Paired under another login", ["Switch Tailscale back to the account that paired this device, or pair it again."]];
  }
  if (feed.status === "stale") {
    return ["Cannot reach vigilō", ["Check that this device is online and on Tailscale, then run ", code("vigilo doctor"), " on your box."]];
  }
  if (feed.status === "connecting" || servers.some(({ status }) => status === "starting")) return null;
  if (servers.length > 0 && servers.every(({ status }) => status !== "ok")) {
    return ["tmux is not running", ["Run ", code("tmux new -s work"), " on your box and start an agent in it. It shows up here by itself."]];
  }
  return ["No sessions yet", ["Start an agent in tmux on your box. It shows up here by itself."]];
}

function draw() {
  /** @type {Server[]} */
  const servers = topics.get("servers") ?? [];
  const isEmpty = cards.size === 0;
  const stale = feed.status === "stale";
  if (stale) setText(staleAge, age(feed.heardAt));
  if (!changed(servers, topics.get("problems"), isEmpty, feed.status, feed.wrongLogin, registry.emptyActions)) return;
  document.body.classList.toggle("stale", stale);
  staleBanner.hidden = !stale || isEmpty;

  const down = servers.filter(({ status }) => status === "unreachable");
  /** @type {string[]} */
  const texts = [...down.map(({ message }) => message), ...(topics.get("problems") ?? [])];
  fill(problems, texts.map((text) => h("p", { class: "notice bad" }, text)));

  const why = isEmpty && whyEmpty(servers);
  const remedy = feed.wrongLogin ? { label: "Pair again", run: unpair } : { label: "Try again", run: checkFeed };
  const actions = stale ? [remedy] : registry.emptyActions;
  fill(
    empty,
    why
      ? [
          h("div", { class: "blank-screen", "aria-hidden": "true" }),
          h("h2", null, why[0]),
          h("p", null, why[1]),
          ...actions.map(({ label, run }) => button(label, () => attempt(run), "primary")),
        ]
      : null,
  );
}

cardsChanged.on(draw);
feed.changed.on(draw);
registry.changed.on(draw);
setInterval(() => feed.status === "stale" && draw(), 1000);
