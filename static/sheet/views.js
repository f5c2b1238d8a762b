// Every card on the page, kept current.
/** @import { Card } from "../core/types.js" */
import { feed } from "../core/feed.js";
import { registry } from "../core/registry.js";
import { cards, cardsChanged, onTopic } from "../core/store.js";
import { CardView } from "./card.js";
import { draw, drawSoon } from "./pacing.js";

/** @type {Map<Element, CardView>} */
const views = new Map();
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
