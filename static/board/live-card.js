import { fill, h } from "../core/dom.js";
import { embedCard } from "../sheet/views.js";

/** A place for a worker's live card. @param {boolean} open Answerable; otherwise it is only to be looked at. */
export function liveCard(open) {
  const element = h("div", { class: "live-card", inert: !open });
  /** @type {ReturnType<typeof embedCard>} */
  let embedded = null;
  return {
    element,
    /** @param {string} [id] None empties it. */
    show(id) {
      if (id === embedded?.element.dataset.id) return;
      embedded?.close();
      embedded = id ? embedCard(id, { open }) : null;
      fill(element, embedded?.element);
    },
  };
}
