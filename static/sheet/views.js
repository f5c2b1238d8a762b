// Keeps every card on the page current, a few in each frame, so that no update blocks a touch or a scroll.
import { feed } from "../core/feed.js";
import { registry } from "../core/registry.js";
import { cards, cardsChanged, onTopic } from "../core/store.js";
import { CardView } from "./card.js";
/** @import { Card } from "../core/types.js" */

const FRAME_BUDGET_MS = 3;
const SLOW_FRAME_MS = 25;
const [FEWEST_ROWS, MOST_ROWS] = [4, 40];

/** @type {Map<Element, CardView>} */
const views = new Map();
/** @type {Set<CardView>} */
const due = new Set();
let frame = 0;
let lastFrame = 0;
let rowsPerFrame = FEWEST_ROWS;

/** @param {number} now */
function drawSome(now) {
  // Laying out and painting rows cost more than making them, and show only in how late the next frame is.
  if (lastFrame) rowsPerFrame = now - lastFrame > SLOW_FRAME_MS ? FEWEST_ROWS : Math.min(rowsPerFrame + 2, MOST_ROWS);
  const deadline = performance.now() + FRAME_BUDGET_MS;
  let rows = rowsPerFrame;
  // Those with buttons on them go first.
  for (const view of [...due].sort((a, b) => +b.open - +a.open)) {
    update(view);
    if (view.near) rows -= view.screen.draw(view.card, rows);
    if (rows >= 0) due.delete(view);
    if (rows <= 0 || performance.now() > deadline) break;
  }
  frame = due.size && requestAnimationFrame(drawSome);
  lastFrame = frame && now;
}

/** @param {CardView} view */
function update(view) {
  const card = cards.get(view.card.id);
  view.element.inert = !card;
  if (card) view.update(card);
}

/** Draws all but its screen at once. @param {CardView} view */
export function draw(view) {
  update(view);
  drawSoon(view);
}

/** @param {CardView} view */
export function drawSoon(view) {
  due.add(view);
  frame ||= requestAnimationFrame(drawSome);
}

const drawAll = () => views.forEach(drawSoon);
const panels = () => [...views.values()].flatMap(({ panel }) => panel ?? []);

/** A button that slid under a finger is as new as one that appeared there. */
export function deafenMoved() {
  for (const panel of panels().filter((panel) => panel.hasMoved())) panel.deafen();
}

export const deafenAll = () => panels().forEach((panel) => panel.deafen());

const sizes = new ResizeObserver(deafenMoved);
const nearness = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const view = views.get(target);
      if (!view) continue;
      view.near = isIntersecting;
      if (isIntersecting) drawSoon(view);
      else view.screen.rest();
    }
  },
  { rootMargin: "400px" },
);

/** @param {Card} card */
export function createView(card) {
  const view = new CardView(card);
  views.set(view.element, view);
  nearness.observe(view.element);
  sizes.observe(view.element);
  drawSoon(view);
  return view;
}

/** @param {CardView} view */
export function removeView(view) {
  views.delete(view.element);
  due.delete(view);
  nearness.unobserve(view.element);
  sizes.unobserve(view.element);
  view.element.remove();
}

/** The card that holds a node. @param {EventTarget | null} node */
export const viewAt = (node) => (node instanceof Element ? views.get(node.closest(".card") ?? node) : undefined);

/**
 * A live, answerable card to put anywhere; null if there is no such card. Call `close` when done with it.
 * @param {string} id
 * @param {{open?: boolean}} [options] `open: false` starts it as a tile.
 */
export function embedCard(id, { open = true } = {}) {
  const card = cards.get(id);
  if (!card) return null;
  const view = createView(card);
  view.open = open;
  view.title.onclick = () => {
    view.open = !view.open;
    draw(view);
  };
  draw(view);
  return { element: view.element, close: () => removeView(view) };
}

cardsChanged.on((ids) => views.forEach((view) => ids.includes(view.card.id) && drawSoon(view)));
feed.changed.on(drawAll);
registry.changed.on(drawAll);
onTopic("shortcuts", drawAll);
sizes.observe(document.body);
// Whatever a returning app or a closing dialog uncovers has only just appeared.
document.addEventListener("visibilitychange", deafenAll);
document.addEventListener("close", deafenAll, true);
setInterval(() => document.hidden || views.forEach((view) => view.near && view.hasAged && drawSoon(view)), 1000);
