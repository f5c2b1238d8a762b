/** @import { Screen } from "./screen.js" */
import { button, h } from "../core/dom.js";
import { attempt, openDialog, toast } from "../core/overlays.js";
import { withLinks } from "../views/links.js";

/** @param {string} text */
const copyText = (text) =>
  attempt(async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  });

/** Copies the selection. A finger cannot make one in xterm.js, so without one the screen opens as plain text. @param {Screen} screen */
export function copy(screen) {
  if (screen.xterm.hasSelection()) {
    copyText(screen.xterm.getSelection());
    return;
  }
  const text = screen.text();
  const copyAll = () => {
    // A toast belongs to the dialog that is open, and this one is about to go.
    close();
    copyText(text);
  };
  // Gaps and rules drawn for a wide screen would push the words apart.
  const shown = text.replace(/\n{3,}/g, "\n\n").replace(/([\u2500-\u259f])\1{32,}/g, (rule) => rule.slice(0, 32));
  const content = [h("pre", { class: "history" }, withLinks(shown)), button("Copy all", copyAll, "primary")];
  const { close, body } = openDialog({ title: "Select and copy", content });
  body.scrollTop = body.scrollHeight;
}
