import { ICONS, arrangeChildren, changeDetector, h, iconButton, setText } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { attempt } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { cards, cardsChanged } from "../core/store.js";

const summary = h("p", { class: "summary", role: "status" });
const items = h("div", { class: "header-items" });
const openSettings = () => attempt(async () => (await import("../views/settings.js")).showSettings());
const countChanged = changeDetector();

export const header = h(
  "header",
  { class: "header" },
  h("h1", { class: "wordmark" }, "vigilō"),
  summary,
  items,
  iconButton("Settings", ICONS.settings, openSettings),
);

function count() {
  const all = [...cards.values()];
  const questions = all.filter(({ state }) => state === "ask").length;
  const unseen = all.filter(({ state, unseen }) => unseen && state !== "ask").length;
  const total = questions + unseen;
  const parts = [questions && `${questions} question${questions > 1 ? "s" : ""}`, unseen && `${unseen} unseen`];
  const calm = all.length > 0 && !all.some(({ state, unsure }) => state === "dead" || unsure) ? "All quiet" : "";
  const live = feed.status === "live";
  setText(summary, live ? parts.filter(Boolean).join(" · ") || calm : feed.status === "stale" ? "Offline" : "");
  summary.classList.toggle("needed", live && total > 0);
  if (!countChanged(total)) return;
  document.title = total ? `(${total}) vigilō` : "vigilō";
  // It is refused where the app is not installed, and then there is no badge to keep right.
  navigator.setAppBadge?.(total).catch(() => {});
}

cardsChanged.on(count);
feed.changed.on(() => feed.heardAt ? count() : setText(summary, "Offline"));
registry.changed.on(() => arrangeChildren(items, registry.headerItems));
