// The lower half of an open card: the question, and every way to answer it.
/** @import { Card, Option, Reply } from "../core/types.js" */
/** @import { Subject } from "./subject.js" */
import { api, cardPath } from "../core/api.js";
import { button, changeDetector, fill, h, setText } from "../core/dom.js";
import { feed } from "../core/feed.js";
import { attempt, toast } from "../core/overlays.js";
import { Gate } from "./gate.js";
import { keyButtons, optionButtons } from "./options.js";
import { deliveryOf, markSeen, sendReply } from "./replies.js";
import { ReplyBox, shortcuts } from "./reply-box.js";
import { textOf } from "./screen.js";

/** Whether buttons alone cannot answer it. @param {Card} card */
export const needsKeys = ({ ask, unsure }) => unsure || Boolean(ask && (ask.blocked || ask.more || !ask.options.length));

/** @param {Card} card */
export async function readMore(card) {
  markSeen(card);
  (await import("../views/history.js")).showHistory(card);
}

/** @param {Card} card */
const caveats = ({ ask, unsure, unconfirmed, unreachable, server }) => [
  unreachable !== null && `${server ?? "tmux"} is not answering, so this is old and cannot be answered.`,
  unsure && "vigilō cannot read this screen. Use the keys or the terminal.",
  unconfirmed && "The screen did not react to the last reply, so this may be a new question.",
  ask?.cut && "Part of the subject is out of view. Check it in the terminal before you answer.",
  ask?.blocked ?? (ask?.more && "Some options are out of view. The arrow keys reach them."),
];

/** What is being asked. A line prompt has only its row, which is tiny on the screen above. @param {Card} card */
const promptOf = ({ ask, state, agent, accepts_text, snapshot }) =>
  ask?.prompt ?? (state === "wait" && !agent && accepts_text ? snapshot.map(textOf).findLast(Boolean) : "");

export class Panel {
  element = h("div", { class: "panel" });
  #gate = new Gate(this.element, "answers");
  #arrowGate = new Gate(this.element, "arrows");
  #warning = h("p", { class: "notice", role: "alert" });
  #question = h("div", { class: "stack" });
  #options = h("div", { class: "options", role: "group", "aria-label": "Options" });
  #keys = h("div", { class: "keys", role: "group", "aria-label": "Keys" });
  #controls = h("div", { class: "controls" });
  #footer = h("span", { class: "footer-actions" });
  #progress = h("span", { class: "progress", role: "status" });
  /** @type {Map<number, () => void>} */
  #optionActions = new Map();
  #changed = {
    place: changeDetector(),
    target: changeDetector(),
    meaning: changeDetector(),
    question: changeDetector(),
    options: changeDetector(),
    keys: changeDetector(),
    footer: changeDetector(),
  };
  #card;
  #subject;
  box;

  /** @param {Card} card @param {Subject} subject */
  constructor(card, subject) {
    this.#card = card;
    this.#subject = subject;
    this.box = new ReplyBox(card, this.#gate);
    fill(this.#controls, this.#options, this.#keys, this.box.element);
    const more = button("Read more", () => attempt(() => readMore(this.#card)), "quiet");
    const footer = h("div", { class: "card-foot" }, more, this.#footer, this.#progress);
    fill(this.element, this.#warning, this.#question, this.#controls, footer);
  }

  /** @param {Card} card @param {boolean} showKeys */
  update(card, showKeys) {
    this.#card = card;
    const changed = this.#changed;
    const { ask, fingerprint } = card;
    const { pending = false, progress = "", warning = "" } = deliveryOf(card.id);
    const offline = feed.status !== "live" || card.unreachable !== null;
    const send = (/** @type {Reply} */ reply) => this.#ifSeen(() => sendReply(this.#card, reply));

    if (changed.target(fingerprint, offline, showKeys)) this.deafen();
    if (changed.meaning(ask, card.draft, card.secret, card.accepts_text, card.can_interrupt, shortcuts())) this.#gate.deafen();
    for (const gate of [this.#gate, this.#arrowGate]) gate.block(offline, pending);
    this.element.classList.toggle("pending", pending);
    setText(this.#warning, warning);
    setText(this.#progress, progress);

    const notes = caveats(card);
    const asked = promptOf(card);
    if (changed.question(asked, notes)) {
      const prompt = asked && h("p", { class: "prompt" }, asked);
      fill(this.#question, notes.map((note) => note && h("p", { class: "notice" }, note)), prompt);
    }
    if (changed.options(fingerprint, ask)) {
      /** @param {Option} option @param {Set<number>} [ticked] */
      const write = (option, ticked) => this.#ifSeen(() => this.box.write(option, ticked));
      const built = ask && !ask.blocked ? optionButtons(ask, this.#gate, send, write) : null;
      this.#optionActions = built?.actions ?? new Map();
      fill(this.#options, built?.elements);
    }
    if (changed.keys(showKeys, fingerprint, ask)) fill(this.#keys, showKeys && keyButtons(ask, this.#gate, this.#arrowGate, send));
    if (changed.footer(card.state, card.unseen, card.can_interrupt)) this.#drawFooter(send);
    this.box.update(card);
  }

  /** Acts, or else brings the subject into view. @param {() => unknown} act */
  #ifSeen(act) {
    if (this.#subject.sighting.wasSeen) return act();
    this.element.parentElement?.scrollIntoView({ block: "start" });
    this.deafen();
    return toast("Not sent: this question began out of view. Here it is.");
  }

  /** @param {(reply: Reply) => unknown} send */
  #drawFooter(send) {
    const { id, state, unseen, can_interrupt } = this.#card;
    const interrupt = () => send({ key: "Interrupt" });
    fill(
      this.#footer,
      state === "dead" && button("Dismiss", () => attempt(() => api("POST", cardPath(id, "dismiss"))), "quiet"),
      unseen && state !== "dead" && h("button", { class: "button quiet", "data-folds": true, onclick: () => markSeen(this.#card) }, "Mark seen"),
      can_interrupt && state !== "ask" && this.#gate.button({ class: "button quiet bad" }, "Interrupt", interrupt),
    );
  }

  deafen() {
    this.#gate.deafen();
    this.#arrowGate.deafen();
  }

  /** Whether its buttons are somewhere else than when last asked. */
  hasMoved() {
    const { top, left } = this.#controls.getBoundingClientRect();
    return this.#changed.place(Math.round(top + scrollY), Math.round(left));
  }

  /** A digit picks an option on a question, and a shortcut elsewhere. @param {number} digit @param {KeyboardEvent} event */
  pick(digit, event) {
    if (!this.#gate.admits(event)) return;
    if (this.#card.ask) this.#optionActions.get(digit)?.();
    else this.box.pickShortcut(digit - 1);
  }
}
