// Usage in the header and on cards. The details load when they are asked for.
/** @import { Report } from "./types.js" */
import { fill, h } from "../core/dom.js";
import { attempt, loadStyles } from "../core/overlays.js";
import { addCardAction, addCardChip, addHeaderItem, addSettingsSection, refresh } from "../core/registry.js";
import { onTopic } from "../core/store.js";
import { figure, isHigh, windowName } from "./format.js";

/** @type {Report | undefined} */
let report;
const load = () => import("./details.js");
const open = () => attempt(async () => (await load()).showUsage());
const item = h("button", { class: "usage-item", title: "Usage", hidden: true, onclick: open });

/** @param {string} label @param {string} value @param {{stale: boolean}} reading @param {boolean} [high] */
const glance = (label, value, { stale }, high) =>
  h("span", { class: stale ? "stale" : high && "bad" }, h("small", null, label), " ", value, stale && " stale");

/** A phone has room for the first alone, so that is the fullest window. @param {Report} report */
function glances({ windows, totals, sessions }) {
  const fullest = [...windows].sort((a, b) => +a.stale - +b.stale || (b.utilisation ?? -1) - (a.utilisation ?? -1));
  const costs = sessions.flatMap(({ card, readings }) => readings.filter(({ metric }) => card && metric === "cost"));
  const cost = costs.reduce((sum, { value }) => sum + (value ?? 0), 0);
  return [
    ...fullest.map((w) => glance(`${w.provider} ${windowName(w)}`, figure("share", w.utilisation), w, isHigh(w))),
    ...totals.flatMap((t) => (t.period === "today" ? glance(`${t.provider} today`, figure("tokens", t.tokens), t) : [])),
    ...(cost ? [glance("sessions", `≈${figure("cost", cost)}`, { stale: costs.every(({ stale }) => stale) })] : []),
  ];
}

/** @param {string} id */
const readingsOf = (id) => report?.sessions.find(({ card }) => card === id)?.readings ?? [];

function followLink() {
  if (location.hash !== "#usage") return;
  history.replaceState(null, "", location.pathname);
  open();
}

addEventListener("hashchange", followLink);
followLink();
addHeaderItem(item);
addSettingsSection({ title: "Usage", load });
addCardChip(({ id }) => {
  const [cost, context] = ["cost", "context"].map((name) => readingsOf(id).find(({ metric }) => metric === name));
  const parts = [
    cost?.value && `≈${figure("cost", cost.value)}`,
    context?.value && `${figure("share", context.value)} ctx`,
  ].filter(Boolean);
  const text = parts.join(" · ") + (cost?.stale ? " · stale" : "");
  return parts.length ? { text, title: "From the status line: estimated cost, and context used", tone: "plain" } : null;
});
addCardAction(({ id, signals }) =>
  readingsOf(id).length || signals.tokens || signals.context || signals.cost ? { label: "Usage", run: open } : null,
);
onTopic("usage", async (value) => {
  report = value;
  refresh();
  await loadStyles(new URL("usage.css", import.meta.url));
  if (report) fill(item, glances(report));
  item.hidden = !item.firstChild;
});
