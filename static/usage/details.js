/** @import { Child } from "../core/dom.js" */
/** @import { Provenance, QuotaWindow, Reading, Report, Session, Total } from "./types.js" */
import { api } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { attempt, confirmDialog, loadStyles, openDialog } from "../core/overlays.js";
import { onTopic } from "../core/store.js";
import { age, duration } from "../core/time.js";
import { figure, isHigh, windowName } from "./format.js";

const REFRESH_MS = 10_000;
const SOURCES = { screen: "Screen", statusline: "Status line", log: "Logs" };
const PERIODS = { today: "Today", week: "Last 7 days", all: "All" };
/** @type {Record<Reading["metric"], [string, (value: number | null) => string]>} */
const METRICS = {
  cost: ["Cost", (value) => figure("cost", value)],
  context: ["Context used", (value) => figure("share", value)],
  context_tokens: ["Tokens in context", (value) => figure("tokens", value)],
  tokens: ["Tokens shown", (value) => figure("tokens", value)],
  limit: ["Limit", () => "reached"],
};

/** @param {string} word */
const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {Provenance} reading */
const provenance = ({ source, basis, observed_at, stale }) =>
  `${SOURCES[source]}, ${basis} ${age(observed_at * 1000)} ago${stale ? " · stale" : ""}`;

/** @param {string} label @param {string} value @param {Provenance} reading @param {...Child} more */
const row = (label, value, reading, ...more) =>
  h(
    "div",
    { class: `row usage-row${reading.stale ? " stale" : ""}` },
    h("span", null, label),
    h("b", null, value),
    more,
    h("p", { class: "hint" }, provenance(reading)),
  );

/** @param {string} title @param {Child[]} rows */
const section = (title, rows) =>
  rows.length > 0 && h("section", null, h("h3", null, title), h("div", { class: "group" }, rows));

/** @param {number} moment In epoch seconds. */
function resetting(moment) {
  const left = moment - Date.now() / 1000;
  const clock = new Date(moment * 1000).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });
  return left > 0 ? `Resets in ${duration(left)}, ${clock}` : `Reset ${duration(-left)} ago; no reading since`;
}

/** @param {QuotaWindow} quota */
function windowRow(quota) {
  const { utilisation: value, resets_at } = quota;
  const label = `${capital(quota.provider)} ${windowName(quota)}`;
  return row(
    label,
    value === null ? "unknown" : `${figure("share", value)} used`,
    quota,
    value !== null && h("progress", { value, class: isHigh(quota) && "bad", "aria-label": label }),
    resets_at !== null && h("p", null, resetting(resets_at)),
  );
}

/** @param {Total} total */
function totalRow(total) {
  const { parts, tokens, unrecognised } = total;
  const detail = parts
    ? Object.entries(parts).flatMap(([name, count]) => (count ? `${figure("tokens", count)}_${name}`.replaceAll("_", "\u00a0") : []))
    : [`${unrecognised} ${unrecognised === 1 ? "record is" : "records are"} in a format that vigilō does not know`];
  return row(PERIODS[total.period], figure("tokens", tokens), total, h("p", null, detail.join(" · ")));
}

/** @param {Session} session */
const sessionSection = ({ name, readings }) =>
  section(
    name ?? "A session with no card",
    readings.map((each) => row(METRICS[each.metric][0], METRICS[each.metric][1](each.value), each)),
  );

/** @param {string} path */
async function forget(path) {
  const message = `vigilō stops reading ${path}, and erases what it counted there. The logs stay as they are.`;
  if (await confirmDialog({ title: "Forget this folder?", message, action: "Forget", danger: true })) {
    await api("DELETE", "api/usage/folders", { path });
  }
}

/** @param {Report["folders"][number]} folder */
const folderRow = ({ path, problem }) =>
  h(
    "div",
    { class: "row" },
    h("div", { class: "grow" }, path, problem && h("p", { class: "hint bad" }, problem)),
    button("Forget", () => attempt(() => forget(path)), "quiet"),
  );

/** @param {string} what @param {string} command */
const advice = (what, command) => h("p", { class: "hint" }, `${what}, run `, h("code", null, command), " on the box.");

/** @param {Report} report */
function content({ windows, sessions, totals, folders, importing }) {
  const providers = [...new Set(totals.map(({ provider }) => provider))];
  const hooked = sessions.some(({ readings }) => readings.some(({ source }) => source === "statusline"));
  return [
    windows.length + sessions.length + totals.length === 0 && h("p", null, "No usage has been observed yet."),
    importing && h("label", null, "Reading logs", h("progress", { value: importing.done / (importing.total || 1) })),
    section("Quota windows", windows.map(windowRow)),
    ...sessions.map(sessionSection),
    ...providers.map((name) =>
      section(`${capital(name)} tokens`, totals.filter(({ provider }) => provider === name).map(totalRow)),
    ),
    section("Allowed log folders", folders.map(folderRow)),
    !hooked && advice("For Claude Code's cost and quota", "vigilo usage statusline -h"),
    !folders.length && advice("To count the tokens in logs", "vigilo usage allow PATH"),
  ];
}

export async function showUsage() {
  const [first] = await Promise.all([api("GET", "api/usage"), loadStyles(new URL("usage.css", import.meta.url))]);
  const page = h("div", { class: "usage stack" }, content(first));
  // While the server is out of reach the readings stay, and their ages go on growing.
  let report = first;
  const update = async () => {
    report = await api("GET", "api/usage").catch(() => report);
    fill(page, content(report));
  };
  const stop = onTopic("usage", update);
  const timer = setInterval(() => document.hidden || update(), REFRESH_MS);
  const onClose = () => {
    stop();
    clearInterval(timer);
  };
  openDialog({ title: "Usage", content: page, onClose });
}

/** The Settings section. @param {HTMLElement} container */
export function render(container) {
  fill(container, button("Show usage and its sources", () => attempt(showUsage)));
}
