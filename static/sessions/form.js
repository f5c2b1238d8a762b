/** @import { Child } from "../core/dom.js" */
import { h, setText } from "../core/dom.js";
import { loadStyles, openDialog } from "../core/overlays.js";

await loadStyles(new URL("sessions.css", import.meta.url));

/** For names and paths, which a phone's keyboard would otherwise improve. */
export const VERBATIM = { class: "field", autocapitalize: "off", autocorrect: "off", autocomplete: "off", spellcheck: "false" };

/** @param {string} label @param {HTMLElement} field */
export const labelled = (label, field) => h("label", { class: "session-part" }, h("span", null, label), field);

/**
 * A dialog that closes once `submit` has succeeded. A failure is shown in it, and what was typed stays.
 * @param {{title: string, action: string, fields: Child[], submit: () => Promise<unknown>, onClose?: () => unknown}} options
 */
export function openForm({ title, action, fields, submit, onClose }) {
  const problem = h("p", { class: "notice bad", role: "alert", hidden: true });
  const go = h("button", { class: "button primary" }, action);
  const report = (/** @type {unknown} */ error) => {
    problem.hidden = !error;
    setText(problem, error instanceof Error ? error.message : "");
    if (error) go.scrollIntoView({ block: "nearest" });
  };

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (go.disabled) return;
    go.disabled = true;
    report(null);
    await submit().then(close, report);
    go.disabled = false;
  }

  const form = h("form", { class: "stack session-form", onsubmit }, fields, problem, go);
  const { close } = openDialog({ title, content: form, onClose });
  return { form, report };
}
