// Shortcuts and free text.
/** @import { Card, Option, ReplyBox as ToolBox } from "../core/types.js" */
/** @import { Gate } from "./gate.js" */
import { ICONS, changeDetector, fill, h, icon, iconButton } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { topics } from "../core/store.js";
import { draftOf, keepDraft, promptOfDraft } from "./drafts.js";
import { markSeen, sendReply } from "./replies.js";

/** @typedef {{text: string, typed: boolean}} Message A shortcut is not `typed`, and leaves the box alone. */

/** @returns {string[]} */
export const shortcuts = () => topics.get("shortcuts") ?? [];

/** A press on a button would otherwise take the focus, and the soft keyboard with it. @param {Event} event */
const keepFocus = (event) => event.target instanceof Element && event.target.closest("button") && event.preventDefault();

export class ReplyBox {
  element = h("div", { class: "reply", onmousedown: keepFocus });
  #above = h("div", { class: "stack" });
  #tools = h("span", { class: "tools" });
  #text = h("textarea", { class: "field", rows: 1, autocapitalize: "off" });
  #secret = h("input", { class: "field", type: "password", autocomplete: "off", placeholder: "Hidden, and never stored" });
  #changed = changeDetector();
  #gate;
  #sendButton;
  #card;
  /** The card as it was when the text was begun: that is what the text answers. */
  #begunOn;
  /** The option that the text goes with. @type {Option | null} */
  #option = null;
  /** In a multi-select, the ticks that go with it. @type {Set<number> | undefined} */
  #ticked;
  /** What waits for the choice between adding to the pane's draft and replacing it. @type {Message | null} */
  #undecided = null;

  /** @param {Card} card @param {Gate} gate */
  constructor(card, gate) {
    this.#card = card;
    this.#begunOn = { ...card, fingerprint: promptOfDraft(card.id) ?? card.fingerprint };
    this.#gate = gate;
    this.#text.value = draftOf(card.id);
    this.#sendButton = gate.button({ class: "send", "aria-label": "Send" }, icon(ICONS.send), () => this.#submit());
    for (const field of /** @type {HTMLElement[]} */ ([this.#text, this.#secret])) {
      field.onkeydown = (event) => this.#onKey(event);
      field.onfocus = () => markSeen(this.#card);
    }
    this.#text.oninput = () => this.#edited();
    this.#text.onpaste = (event) => this.#onFiles(event, event.clipboardData);
    this.#text.ondrop = (event) => this.#onFiles(event, event.dataTransfer);
    fill(this.element, this.#above, h("div", { class: "compose" }, this.#tools, this.#text, this.#secret, this.#sendButton));
  }

  get #field() {
    return this.#card.secret ? this.#secret : this.#text;
  }

  get #takesText() {
    return this.#card.ask ? this.#option !== null : this.#card.accepts_text;
  }

  /** A line prompt may want a bare Enter, for its default. */
  get #takesEmpty() {
    return this.#card.state === "wait" && !this.#card.agent;
  }

  get #offeredTools() {
    return this.#card.secret ? [] : registry.replyTools.filter(({ when }) => when?.(this.#card) ?? true);
  }

  /** @param {Card} card */
  update(card) {
    if (card.fingerprint !== this.#card.fingerprint) {
      this.#option = this.#undecided = null;
      this.#secret.value = "";
      // What was being typed as a password prompt appeared is likely the start of that password.
      if (card.secret && !card.agent && this.#text.matches(":focus")) keepDraft(card.id, (this.#text.value = ""));
    }
    this.#card = card;
    if (!this.#text.value) this.#begunOn = card;
    const takesText = this.#takesText;
    const tools = this.#offeredTools;
    this.element.hidden = !takesText && !this.#text.value;
    const { name, state, secret, draft, agent } = card;
    if (!this.#changed(name, state, secret, draft, agent, takesText, this.#option, this.#undecided, shortcuts(), tools)) return;
    this.#text.hidden = secret;
    this.#secret.hidden = !secret;
    this.#sendButton.hidden = !takesText;
    this.#field.setAttribute("aria-label", `${secret ? "Secret for" : "Reply to"} ${name}`);
    this.#text.placeholder = state === "idle" ? "Type a line" : state === "work" ? "Queue a message" : "Reply";
    this.element.classList.toggle("takes-empty", this.#takesEmpty);
    // Autocorrect helps with prose and ruins commands.
    this.#text.setAttribute("autocorrect", agent ? "on" : "off");
    this.#text.spellcheck = agent !== null;
    fill(this.#tools, tools.map((tool) => iconButton(tool.label, tool.icon, () => attempt(() => tool.run(this.#forTools())))));
    fill(this.#above, takesText ? this.#drawAbove() : h("p", { class: "hint" }, "Your text is kept until it can be sent."));
    this.#fitHeight();
  }

  #drawAbove() {
    const { draft, secret } = this.#card;
    const gate = this.#gate;
    const decide = (/** @type {"append" | "replace"} */ how, /** @type {string} */ label) =>
      gate.button({ class: "button" }, label, () => this.#undecided && this.#send(this.#undecided, how));
    const pills = shortcuts().map((text, index) =>
      gate.button({ class: "shortcut", "data-key": index < 9 && index + 1 }, text, () => this.pickShortcut(index)),
    );
    return [
      this.#option &&
        h(
          "div",
          { class: "with-option" },
          h("span", { class: "grow" }, `With ${this.#option.n}. ${this.#option.label}`),
          iconButton("Cancel this option", ICONS.close, () => this.write(null)),
        ),
      draft && h("p", { class: "pane-draft" }, h("small", null, "Already typed in the pane"), draft),
      draft && this.#undecided
        ? h("div", { class: "actions" }, decide("append", "Add to it"), decide("replace", "Replace it"))
        : !secret && pills.length > 0 && h("div", { class: "shortcuts", role: "group", "aria-label": "Shortcuts" }, pills),
    ];
  }

  /** Opens the box for an option's text, or closes it. @param {Option | null} option @param {Set<number>} [ticked] */
  write(option, ticked) {
    this.#option = option;
    this.#ticked = ticked;
    this.#begunOn = this.#card;
    this.#gate.deafen();
    this.update(this.#card);
    this.focus();
  }

  focus() {
    this.#field.focus();
  }

  /** @param {number} index */
  pickShortcut(index) {
    const text = shortcuts()[index];
    if (!text || !this.#takesText || this.#card.secret) return;
    // At a shell it would run as a command, so there it is only put in the box.
    if (this.#card.state === "idle") this.#insert(text);
    else this.#send({ text, typed: false });
  }

  #submit() {
    if (this.#card.secret) {
      sendReply(this.#card, { text: this.#secret.value });
      this.#secret.value = "";
    } else if (this.#takesText && (this.#text.value || this.#takesEmpty)) {
      this.#send({ text: this.#text.value, typed: true });
    }
  }

  /** @param {Message} message @param {"append" | "replace"} [draft] */
  async #send(message, draft) {
    const { text, typed } = message;
    const seen = typed ? this.#begunOn : this.#card;
    const mustChoose = this.#card.draft && !draft && seen.fingerprint === this.#card.fingerprint;
    const options = this.#option && this.#ticked ? [...this.#ticked] : undefined;
    const outcome = mustChoose ? "draft" : await sendReply(seen, { text, option: this.#option?.n, options, draft });
    this.#undecided = outcome === "draft" ? message : null;
    if (outcome === "draft" || outcome === "stale") this.#gate.deafen();
    if (outcome === "seen" && typed && this.#text.value.startsWith(text)) {
      this.#text.value = this.#text.value.slice(text.length);
      this.#edited();
    }
    // The person has been told of any change, and sees the card as it is now.
    if (outcome === "seen" || outcome === "stale") this.#begunOn = this.#card;
    this.update(this.#card);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    // A soft keyboard has no Shift+Enter, so there Enter makes a new line.
    if (!this.#card.secret && this.#card.multiline && matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    if (this.#gate.admits(event)) this.#submit();
  }

  /** @param {Event} event @param {DataTransfer | null} data */
  #onFiles(event, data) {
    const files = [...(data?.files ?? [])];
    const tool = this.#offeredTools.find(({ onFiles }) => onFiles);
    if (!files.length || !tool) return;
    event.preventDefault();
    attempt(() => tool.onFiles?.(files, this.#forTools()));
  }

  /** @returns {ToolBox} */
  #forTools() {
    return { card: this.#card, insert: (text) => this.#insert(text) };
  }

  /** @param {string} text */
  #insert(text) {
    this.#text.setRangeText(text, this.#text.selectionStart, this.#text.selectionEnd, "end");
    this.#edited();
    this.focus();
  }

  #edited() {
    keepDraft(this.#card.id, this.#text.value, this.#begunOn.fingerprint);
    this.#undecided = null;
    this.update(this.#card);
    this.#fitHeight();
  }

  #fitHeight() {
    const { style, value } = this.#text;
    style.height = "";
    if (value && this.#text.scrollHeight) style.height = `${this.#text.scrollHeight + 2}px`;
  }
}
