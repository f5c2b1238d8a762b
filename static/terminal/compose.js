// A native text box. Dictation, autocorrect and Android's keyboards all garble text typed straight into xterm.js.
/** @import { Card } from "../core/types.js" */
/** @import { KeyRow } from "./keys.js" */
import { ICONS, h, icon } from "../core/dom.js";
import { toast } from "../core/overlays.js";
import { draftOf, keepDraft } from "../sheet/drafts.js";
import { Gate } from "../sheet/gate.js";
import { readerOf } from "./lines.js";

export class Compose {
  field = h("textarea", { class: "field", rows: 1, autocapitalize: "off", enterkeyhint: "send", "aria-label": "Text to send" });
  element = h("div", { class: "compose" });
  /** Deaf for a moment whenever something else would read the line. */
  gate = new Gate(this.element, "lines");
  #draftKey;
  #submit;
  #keys;
  /** What the text was written for. That of a kept draft is not known, except that it was no dialog's. */
  #reader;
  #card;
  #sending = false;
  #before = "";

  /** @param {Card} card @param {KeyRow} keys @param {(text: string) => Promise<boolean>} submit */
  constructor(card, keys, submit) {
    this.#card = card;
    this.#reader = card.agent;
    this.#keys = keys;
    this.#submit = submit;
    this.#draftKey = `${card.id}:terminal`;
    this.element.append(this.field, this.gate.button({ class: "send", "aria-label": "Send" }, icon(ICONS.send), () => this.#send()));
    this.gate.deafen();
    this.field.value = this.#before = card.secret ? "" : draftOf(this.#draftKey);
    this.field.oninput = () => this.#edited();
    this.field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (this.gate.admits(event)) this.#send();
    };
  }

  /** @param {Card} card */
  update(card) {
    const { field } = this;
    const { secret } = card;
    if (readerOf(card) !== readerOf(this.#card)) {
      this.gate.deafen();
      // A late password must never become a command, and one begun just before its prompt showed is not kept.
      if (this.#card.secret && field.value) {
        field.value = this.#before = "";
        if (!this.#sending) field.blur();
      }
      if (secret) keepDraft(this.#draftKey, "");
    }
    this.#card = card;
    if (!field.value) this.#reader = readerOf(card);
    // Autocorrect helps with prose and ruins commands.
    const prose = card.agent !== null && !secret;
    field.setAttribute("autocorrect", prose ? "on" : "off");
    field.spellcheck = prose;
    field.classList.toggle("masked", secret);
    field.placeholder = secret ? "Hidden, and never stored" : card.agent ? "Message" : "Type a line";
  }

  /** @param {string} text */
  add(text) {
    if (!this.#card.secret) this.field.value += text;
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
    keepDraft(this.#draftKey, this.#card.secret ? "" : this.field.value);
    this.fitHeight();
  }

  async #send() {
    if (this.#sending) return;
    if (this.#reader !== readerOf(this.#card)) {
      this.#reader = readerOf(this.#card);
      this.gate.deafen();
      toast("The screen changed since you began this, so nothing was sent.");
      return;
    }
    const text = this.field.value;
    this.#sending = true;
    const sent = await this.#submit(text);
    this.#sending = false;
    if (!sent || !this.field.value.startsWith(text)) return;
    this.field.value = this.field.value.slice(text.length);
    this.#changed();
  }
}
