/** @import { Card } from "../core/types.js" */
import { h } from "../core/dom.js";
import { cards } from "../core/store.js";
import { needsYou } from "./status.js";

/** @type {Record<string, (card: Card) => boolean>} */
const STATES = {
  All: () => true,
  "Needs you": needsYou,
  Working: ({ state }) => state === "work",
  Waiting: ({ state }) => state === "wait",
  Idle: ({ state }) => state === "idle",
};

export const search = h("input", {
  class: "field",
  type: "search",
  placeholder: "Search",
  "aria-label": "Search sessions",
  autocapitalize: "off",
  autocorrect: "off",
});
const radios = Object.keys(STATES).map((value) => h("input", { type: "radio", name: "state", value, checked: value === "All" }));
const states = h(
  "div",
  { class: "segments", role: "radiogroup", "aria-label": "State" },
  radios.map((radio) => h("label", null, radio, radio.value)),
);
export const filterBar = h("div", { class: "filter", role: "search" }, search, states);

/** A filter hides only the needs that were there when it was set, so a forgotten one costs no question. */
let knownNeeds = new Set();
filterBar.addEventListener("input", () => {
  knownNeeds = new Set([...cards.values()].filter(needsYou).map(({ fingerprint }) => fingerprint));
});

/** @param {Card | undefined} card */
export function matchesFilter(card) {
  if (!card) return false;
  if (needsYou(card) && !knownNeeds.has(card.fingerprint)) return true;
  const { name, repo, client, server, agent, command, task } = card;
  const text = [name, repo, client, server, agent, command, task].join(" ").toLowerCase();
  const words = search.value.toLowerCase().split(" ");
  return STATES[radios.find(({ checked }) => checked)?.value ?? "All"](card) && words.every((word) => text.includes(word));
}

export function resetFilter() {
  search.value = "";
  radios[0].checked = true;
}

/** @param {() => void} listener */
export const onFilter = (listener) => filterBar.addEventListener("input", listener);
