/** @import { Lanes } from "./lanes.js" */
import { attempt } from "../core/overlays.js";

const HELP = [
  ["← ↑ ↓ →", "Move between tasks"],
  ["j k", "Next and previous task"],
  ["Enter", "Open the task"],
  [".", "Move the task"],
  ["n", "Add a task"],
  ["/", "Search"],
  ["Esc", "Leave a field, or close the task"],
  ["?", "This list"],
];
/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], k: [0, -1], j: [0, 1] };

/** @param {Lanes} lanes @param {EventTarget | null} from @param {[number, number]} step */
function select(lanes, from, [across, down]) {
  const ticket = lanes.ticketAt(from);
  const columns = lanes.shown.map(({ tickets }) => tickets).filter(({ length }) => length);
  if (!ticket) return (lanes.current?.tickets[0] ?? columns[0]?.[0])?.opener.focus();
  const own = columns.findIndex((tickets) => tickets.includes(ticket));
  const column = columns[own + across] ?? [];
  column[Math.min(columns[own].indexOf(ticket) + down, column.length - 1)]?.opener.focus();
}

/** Returns the listener for the board's keys. @param {Lanes} lanes @param {Record<string, () => void>} others */
export const boardKeys = (lanes, others) => (/** @type {KeyboardEvent} */ event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLElement && target.matches("input, select")) {
    if (key !== "Escape") return;
    target.blur();
  } else if (key in STEPS) select(lanes, target, STEPS[key]);
  else if (key in others) others[key]();
  else if (key === ".") lanes.ticketAt(target)?.showMenu();
  else if (key === "?") attempt(async () => (await import("../views/help.js")).showHelp(HELP));
  else return;
  event.preventDefault();
};
