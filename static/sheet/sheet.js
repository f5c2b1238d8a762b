// Where each card goes, and whether it is open.
/** @import { Card } from "../core/types.js" */
/** @import { CardView } from "./card.js" */
import { arrangeChildren, h } from "../core/dom.js";
import { cards, cardsChanged } from "../core/store.js";
import { filterBar, matchesFilter, onFilter, resetFilter } from "./filter.js";
import { focusedField, isHandsOn } from "./hands.js";
import { draw, drawSoon } from "./pacing.js";
import { answered } from "./replies.js";
import { bySheetOrder, needsYou } from "./status.js";
import { createView, deafenAll, deafenMoved, removeView, viewAt } from "./views.js";

const ECHO_MS = 2500;
const NEW_PER_FRAME = 8;

/**
 * `placed` is the card as it was when it was given its place. One that the person is `using` stays open and
 * keeps that place, so that it does not run off when it is seen or answered.
 * @typedef {{view: CardView, placed: Card, using: boolean, release?: number}} Entry
 */

/** @type {Map<string, Entry>} */
const entries = new Map();
let retry = 0;

const urgent = h("div", { class: "grid urgent" });
const rest = h("div", { class: "grid rest" });
const urgentSection = h("section", { hidden: true }, h("h2", null, "Needs you"), urgent);
const restSection = h("section", { hidden: true }, h("h2", null, "Sessions"), rest);
const noMatch = h("p", { class: "no-match hint", hidden: true }, "No session matches.");
export const sheet = h("div", { class: "sheet" }, filterBar, urgentSection, restSection, noMatch);

/** @param {boolean} [asked] The person caused it, so it does not wait for their hands to leave. */
function arrange(asked = false) {
  clearTimeout(retry);
  if (!asked && entries.size > 0 && isHandsOn()) {
    retry = setTimeout(arrange, 200);
    return;
  }
  const focused = document.activeElement;
  let added = 0;
  for (const [id, { view }] of entries) {
    if (cards.has(id)) continue;
    removeView(view);
    entries.delete(id);
  }
  for (const card of [...cards.values()].sort(bySheetOrder)) {
    const entry = entries.get(card.id);
    if (entry) {
      if (!entry.using || (needsYou(card) && !needsYou(entry.placed))) entry.placed = card;
      else if (card.state === "work" && !entry.release) releaseSoon(entry);
    } else if (asked || added++ < NEW_PER_FRAME) {
      entries.set(card.id, { view: createView(card), placed: card, using: false });
    } else if (added === NEW_PER_FRAME + 1) retry = setTimeout(arrange, 16);
  }
  const shown = [...entries.values()].filter(({ view, using }) => using || matchesFilter(cards.get(view.card.id)));
  shown.sort((a, b) => bySheetOrder(a.placed, b.placed));
  for (const { view, placed, using } of shown) {
    if (view.open === (using || needsYou(placed))) continue;
    view.open = !view.open;
    drawSoon(view);
  }
  const first = shown.filter(({ placed }) => needsYou(placed)).length;
  const elements = shown.map(({ view }) => view.element);
  const before = [...urgent.children, ...rest.children];
  arrangeChildren(urgent, elements.slice(0, first));
  arrangeChildren(rest, elements.slice(first));
  urgentSection.hidden = first === 0;
  restSection.hidden = first === shown.length;
  noMatch.hidden = shown.length > 0 || cards.size === 0;
  filterBar.classList.toggle("offered", cards.size > 8);
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (elements.some((element, index) => element !== before[index])) requestAnimationFrame(deafenMoved);
}

/** Lets a card leave "Needs you" once its echo has had time to be seen. @param {Entry} entry */
function releaseSoon(entry) {
  clearTimeout(entry.release);
  entry.release = setTimeout(() => {
    if (viewAt(focusedField()) === entry.view) releaseSoon(entry);
    else if (needsYou(entry.placed)) entry.using = false;
    arrange();
  }, ECHO_MS);
}

/** Opens a card where it is, and keeps it there. @param {CardView} view */
export function use(view) {
  const entry = entries.get(view.card.id);
  if (entry?.view !== view) return;
  clearTimeout(entry.release);
  entry.release = 0;
  entry.using = true;
  if (view.open) return;
  view.open = true;
  draw(view);
  view.element.scrollIntoView({ block: "nearest" });
}

/** Lets a card go back to its own place and size. @param {CardView} view */
export function fold(view) {
  const entry = entries.get(view.card.id);
  if (entry) entry.using = false;
  arrange(true);
}

/** Brings a card into view, ready to answer. Returns whether there is one. @param {string} id */
export function reveal(id) {
  resetFilter();
  arrange(true);
  const view = entries.get(id)?.view;
  if (!view) return false;
  // Those above it must have their final height before it is scrolled to.
  for (const entry of entries.values()) draw(entry.view);
  use(view);
  view.element.scrollIntoView({ block: "start" });
  view.element.focus({ preventScroll: true });
  deafenAll();
  return true;
}

sheet.addEventListener("click", ({ target }) => {
  const view = viewAt(target);
  if (!view || !(target instanceof Element)) return;
  if (view.open && target.closest(".title, [data-folds]")) fold(view);
  else if (view.open || target.closest(".title")) use(view);
});
sheet.addEventListener("focusin", () => {
  const view = viewAt(focusedField());
  if (view) use(view);
});
answered.on((id) => {
  const entry = entries.get(id);
  if (!entry) return;
  entry.using = true;
  releaseSoon(entry);
});
document.addEventListener("visibilitychange", () => {
  for (const entry of entries.values()) entry.using &&= viewAt(focusedField()) === entry.view;
  arrange();
});
cardsChanged.on(() => arrange());
onFilter(() => {
  for (const entry of entries.values()) entry.using = false;
  arrange(true);
});
