// The desktop keys. views/help.js lists them.
import { attempt } from "../core/overlays.js";
import { search } from "./filter.js";
import { focusedField } from "./hands.js";
import { readMore } from "./panel.js";
import { fold, use } from "./sheet.js";
import { viewAt } from "./views.js";

/** @type {Record<string, [number, number]>} */
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const visibleCards = () => [...document.querySelectorAll("article")].filter((card) => card.matches(".card") && card.offsetParent);

/** The nearest card in a direction. @param {HTMLElement} from @param {[number, number]} direction */
function neighbour(from, [right, down]) {
  const origin = from.getBoundingClientRect();
  const distance = (/** @type {HTMLElement} */ card) => {
    const { x, y } = card.getBoundingClientRect();
    const [dx, dy] = [x - origin.x, y - origin.y];
    const ahead = dx * right + dy * down;
    return ahead > 8 ? ahead + 4 * Math.abs(right ? dy : dx / 8) : Infinity;
  };
  const ranked = visibleCards().map((card) => ({ card, away: distance(card) }));
  return ranked.filter(({ away }) => away < Infinity).sort((a, b) => a.away - b.away)[0]?.card;
}

/** @param {HTMLElement | undefined} card */
function select(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} element */
function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 60 && top < innerHeight;
}

/** The reply field that was last given the focus, until the person moves on. @type {HTMLElement | null} */
let field = null;
addEventListener("focusin", () => (field = focusedField()));
addEventListener("pointerdown", () => (field = null));

/** Returns whether the key was ours. @param {KeyboardEvent} event */
function handle(event) {
  const { key, target } = event;
  const view = viewAt(target);
  if (key === "Escape") field = null;
  // When a field goes from under the fingers, the rest of a password must not be taken for commands.
  if (field && !field.offsetParent && !(key in MOVES)) return false;
  if (target instanceof Element && target.matches("input, textarea, select")) {
    if (key !== "Escape" && !(key === "Enter" && target === search)) return false;
    select(view?.element ?? visibleCards()[0]);
  } else if (key === "?") attempt(async () => (await import("../views/help.js")).showHelp());
  else if (key === "/") search.focus();
  else if (key in MOVES) select(view ? neighbour(view.element, MOVES[key]) : visibleCards()[0]);
  else if (key === "j" || key === "k") {
    const all = visibleCards();
    select(all[view ? all.indexOf(view.element) + (key === "j" ? 1 : -1) : 0]);
  } else if (!view) return false;
  else if (/^[1-9]$/.test(key)) {
    // A digit answers only what can be seen; otherwise it brings that into view.
    if (view.panel && isOnScreen(view.panel.element)) view.panel.pick(Number(key), event);
    use(view);
    view.element.scrollIntoView({ block: "nearest" });
  } else if (key === "Enter" && target === view.element) view.zoom();
  else if (key === "r") {
    use(view);
    view.panel?.box.focus();
  } else if (key === "m") attempt(() => readMore(view.card));
  else if (key === ".") view.showMenu();
  else if (key === "Escape") fold(view);
  else return false;
  return true;
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  if (!modified && !document.querySelector("dialog[open]") && handle(event)) event.preventDefault();
}
