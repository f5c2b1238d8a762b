/** @import { Card } from "../core/types.js" */
import { api, cardPath } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { loadStyles, openDialog } from "../core/overlays.js";
import { cards } from "../core/store.js";
import { withLinks } from "./links.js";

await loadStyles(new URL("views.css", import.meta.url));

/** On a phone, a rule as wide as the pane would wrap, and a gap would fill the screen. @param {string} text */
const shortened = (text) =>
  text.replace(/([─━═╌┄▀▄])\1{32,}/g, (rule) => rule.slice(0, 32)).replace(/\n(?: *\n){3,}/g, "\n\n");

/** "Read more": the pane's recent history, scrolled to its end. @param {Card} card */
export function showHistory(card) {
  const { body } = openDialog({ title: card.name, content: null, tall: true });
  const load = async () => {
    fill(body, h("p", { class: "hint", role: "status" }, "Reading…"));
    try {
      const { fingerprint } = cards.get(card.id) ?? card;
      const { text, complete } = await api("POST", cardPath(card.id, "history"), { fingerprint });
      fill(
        body,
        !complete && h("p", { class: "hint" }, "There may be more above this. The terminal can show it."),
        h("pre", { class: "history" }, withLinks(shortened(text.trimEnd()))),
      );
      body.scrollTop = body.scrollHeight;
    } catch (error) {
      fill(body, h("p", { class: "notice bad", role: "alert" }, /** @type {Error} */ (error).message), button("Try again", load));
    }
  };
  load();
}
