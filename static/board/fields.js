import { fill, h } from "../core/dom.js";
import { draftOf, keepDraft } from "../sheet/drafts.js";

/** Each is a value, or a value and its label. @typedef {(string | string[])[]} Choices */

/** Changes what a select offers. Its choice stays, even if that is no longer among them. @param {HTMLSelectElement} select @param {Choices} choices */
export function offer(select, choices, chosen = select.value) {
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
  if (chosen && !pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  if (`${pairs.map(([value]) => value)}` === `${[...select.options].map(({ value }) => value)}` && select.length) return;
  fill(select, pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/** @param {Choices} choices @param {string} [chosen] @param {Record<string, any>} [attributes] */
export function choice(choices, chosen = "", attributes = {}) {
  const select = h("select", { class: "field choose", ...attributes });
  offer(select, choices, chosen);
  return select;
}

/** Ctrl+Enter, or Cmd+Enter, sends a field's form. @param {KeyboardEvent & {target: HTMLTextAreaElement}} event */
export function submitOnControlEnter({ key, ctrlKey, metaKey, target }) {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
}

/** What is left in a field once `sent` has gone: whatever was typed while it was on its way. @param {string} value @param {string} sent */
export const unsent = (value, sent) => (value.startsWith(sent) ? value.slice(sent.length) : value);

/** A text box whose text stays on this device until it has been sent. @param {string} name @param {Record<string, any>} attributes */
export function keptField(name, attributes) {
  const keep = () => keepDraft(`task:${name}`, element.value);
  const handlers = { oninput: keep, onkeydown: submitOnControlEnter };
  const element = h("textarea", { class: "field", maxlength: 20_000, ...handlers, ...attributes }, draftOf(`task:${name}`));
  return {
    element,
    /** @param {(text: string) => Promise<unknown>} send */
    async spend(send) {
      const sent = element.value;
      await send(sent);
      element.value = unsent(element.value, sent);
      keep();
    },
  };
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
