// Every card on the page, kept current.
/** @import { Card } from "../core/types.js" */
import { feed } from "../core/feed.js";
import { registry } from "../core/registry.js";
import { cards, cardsChanged, onTopic } from "../core/store.js";
import { CardView } from "./card.js";
import { draw, drawSoon, rest } from "./pacing.js";

/** @type {Map<Element, CardView>} */
const views = new Map();
const drawAll = () => views.forEach(drawSoon);
const panels = () => [...views.values()].flatMap(({ panel }) => panel ?? []);

/** A button that slid under a finger is as new as one that appeared there. */
export function deafenMoved() {
  for (const panel of panels().filter((panel) => panel.hasMoved())) panel.deafen();
}

export const deafenAll = () => panels().forEach((panel) => panel.deafen());

const sizes = new ResizeObserver((entries) => {
  deafenMoved();
  for (const { target } of entries) {
    const view = views.get(target);
    // A resting card's height does not follow its width.
    if (view?.open && !view.near) drawSoon(view);
  }
});

/** @param {string} rootMargin @param {(view: CardView, inside: boolean) => void} crossed */
const zone = (rootMargin, crossed) =>
  new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const view = views.get(target);
        if (view) crossed(view, isIntersecting);
      }
    },
    { rootMargin },
  );

const nearness = zone("800px", (view, inside) => {
  view.near = inside;
  if (inside) drawSoon(view);
  else rest(view);
});
const sight = zone("0px", (view, inside) => {
  view.inSight = inside;
  view.element.classList.toggle("out-of-sight", !inside);
});
const observers = [nearness, sight, sizes];

/** @param {Card} card */
export function createView(card) {
  const view = new CardView(card);
  views.set(view.element, view);
  for (const observer of observers) observer.observe(view.element);
  drawSoon(view);
  return view;
}

/** @param {CardView} view */
export function removeView(view) {
  views.delete(view.element);
  for (const observer of observers) observer.unobserve(view.element);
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
