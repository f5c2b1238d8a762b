import { ICONS, arrangeChildren, changeDetector, h, iconButton, setText } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { attempt } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { cards, cardsChanged } from "../core/store.js";
import { bySheetOrder, needsYou } from "./status.js";

const inNeed = () => [...cards.values()].filter(needsYou).sort(bySheetOrder);
function showFirst() {
  const [first] = inNeed();
  if (first) location.replace(`#card=${first.id}`);
  else registry.otherNeeds?.open();
}
const summary = h("button", { class: "summary", onclick: showFirst });
const items = h("div", { class: "header-items" });
const openSettings = () => attempt(async () => (await import("../views/settings.js")).showSettings());
const narrow = matchMedia("(max-width: 520px), (max-height: 480px)");
const countChanged = changeDetector();

export const header = h(
  "header",
  { class: "header" },
  h("h1", { class: "wordmark" }, "vigilō"),
  h("p", { class: "status", role: "status" }, summary),
  items,
  iconButton("Settings", ICONS.settings, openSettings),
);

function count() {
  // The same as a push counts for the badge.
  const needing = inNeed();
  const { count: others = 0, noun = "" } = registry.otherNeeds ?? {};
  const total = needing.length + others;
  const questions = needing.filter(({ state }) => state === "ask").length;
  const stuck = needing.filter(({ state, unsure }) => state === "dead" || (unsure && state !== "ask")).length;
  const counts = {
    [questions > 1 ? "questions" : "question"]: questions,
    unseen: needing.length - questions - stuck,
    stuck,
    [others > 1 ? `${noun}s` : noun]: others,
  };
  const parts = Object.entries(counts).flatMap(([word, count]) => (count ? `${count} ${word}` : []));
  const text = parts.length > 1 && narrow.matches ? `${total} need you` : parts.join(" · ");
  const calm = cards.size > 0 && [...cards.values()].every(({ unreachable }) => unreachable === null) ? "All quiet" : "";
  const live = feed.status === "live";
  setText(summary, live ? text || calm : feed.status === "stale" ? "Offline" : "");
  summary.disabled = !live || total === 0;
  summary.hidden = !summary.textContent;
  if (!live || !countChanged(total)) return;
  document.title = total ? `(${total}) vigilō` : "vigilō";
  // It is refused where the app is not installed, and then there is no badge to keep right.
  navigator.setAppBadge?.(total).catch(() => {});
}

cardsChanged.on(count);
feed.changed.on(count);
registry.changed.on(count);
narrow.addEventListener("change", count);
// Features load in no fixed order, and a button must be in the same place at every start.
registry.changed.on(() => arrangeChildren(items, registry.headerItems.sort((a, b) => b.title.localeCompare(a.title))));
