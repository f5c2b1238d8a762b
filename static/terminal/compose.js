// A native text box. Dictation, autocorrect and Android's keyboards all garble text typed straight into xterm.js.
/** @import { Card } from "../core/types.js" */
/** @import { KeyRow } from "./keys.js" */
import { ICONS, h, icon } from "../core/dom.js";
import { draftOf, keepDraft } from "../sheet/drafts.js";

export class Compose {
  field = h("textarea", { class: "field", rows: 1, autocapitalize: "off", enterkeyhint: "send", "aria-label": "Text to send" });
  element;
  #draftKey;
  #submit;
  #keys;
  /** Once a text was begun at a hidden prompt, it stays a secret until the box is empty. */
  #secret = false;
  #card;
  #sending = false;
  #before = "";

  /** @param {Card} card @param {KeyRow} keys @param {(text: string) => Promise<boolean>} submit */
  constructor(card, keys, submit) {
    this.#card = card;
    this.#keys = keys;
    this.#submit = submit;
    this.#draftKey = `${card.id}:terminal`;
    const send = h("button", { type: "button", class: "send", "aria-label": "Send", onclick: () => this.#send() }, icon(ICONS.send));
    this.element = h("div", { class: "compose" }, this.field, send);
    this.field.value = this.#before = card.secret ? "" : draftOf(this.#draftKey);
    this.field.oninput = () => this.#edited();
    this.field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#send();
    };
  }

  /** @param {Card} card */
  update(card) {
    this.#card = card;
    const { field } = this;
    this.#secret = card.secret || (this.#secret && field.value !== "");
    // Autocorrect helps with prose and ruins commands.
    const prose = card.agent !== null && !this.#secret;
    field.setAttribute("autocorrect", prose ? "on" : "off");
    field.spellcheck = prose;
    field.classList.toggle("masked", this.#secret);
    field.placeholder = this.#secret ? "Hidden, and never stored" : card.agent ? "Message" : "Type a line";
  }

  /** @param {string} text */
  add(text) {
    this.field.value += text;
    this.#changed();
  }

  fitHeight() {
    this.field.style.height = "";
    if (this.field.value) this.field.style.height = `${this.field.scrollHeight + 2}px`;
  }

  #edited() {
    const { value, selectionEnd } = this.field;
    // Phone keyboards name no keys, so Ctrl takes the one character by which the text grew.
    if (this.#keys.ctrl && value.length === this.#before.length + 1) {
      this.field.setRangeText("", selectionEnd - 1, selectionEnd, "end");
      this.#keys.press(value[selectionEnd - 1]);
    }
    this.#changed();
  }

  #changed() {
    this.#before = this.field.value;
    this.update(this.#card);
    keepDraft(this.#draftKey, this.#secret ? "" : this.field.value);
    this.fitHeight();
  }

  async #send() {
    if (this.#sending) return;
    const text = this.field.value;
    this.#sending = true;
    const sent = await this.#submit(text);
    this.#sending = false;
    if (!sent || !this.field.value.startsWith(text)) return;
    this.field.value = this.field.value.slice(text.length);
    this.#changed();
  }
}
