import { h } from "../core/dom.js";
import { openDialog } from "../core/overlays.js";

const KEYS = [
  ["← ↑ ↓ →", "Move between cards"],
  ["j k", "Next and previous card"],
  ["1–9", "Pick an option, or a shortcut"],
  ["Enter", "Open the terminal"],
  ["Ctrl+.", "Leave the terminal"],
  ["r", "Write a reply"],
  ["m", "Read more"],
  [".", "The card's menu"],
  ["/", "Search"],
  ["Esc", "Leave a field, or fold a card"],
  ["?", "This list"],
];

export function showHelp(list = KEYS) {
  const rows = list.map(([keys, meaning]) =>
    h("div", { class: "row" }, h("span", { class: "grow" }, meaning), keys.split(" ").map((key) => h("kbd", null, key))),
  );
  openDialog({ title: "Keys", content: h("div", { class: "group" }, rows) });
}
