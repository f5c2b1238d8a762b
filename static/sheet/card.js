// One card: a tile, or open with its panel.
/** @import { Action, Card, Chip } from "../core/types.js" */
import { ICONS, changeDetector, fill, h, icon, iconButton, setText } from "../core/dom.js";
import { attempt, openMenu } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { age } from "../core/time.js";
import { Panel, needsKeys, readMore } from "./panel.js";
import { markSeen } from "./replies.js";
import { Screen } from "./screen.js";
import { needsYou, statusOf } from "./status.js";
import { Subject } from "./subject.js";

/** @param {Card} card @returns {Chip[]} */
function chipsOf(card) {
  const places = Object.entries({ Server: card.server, Client: card.client, Repository: card.repo });
  return [
    ...registry.chips.flatMap((chip) => chip(card) ?? []),
    ...places.flatMap(([title, text]) => (text ? { text, title } : [])),
  ];
}

/** @param {Card} card */
function figuresOf({ signals: { todos, subagents, context, tokens, cost } }) {
  const figures = [
    todos && `${todos} done`,
    subagents && `subagents ${subagents}`,
    context && `context ${context}`,
    tokens && `${tokens} tokens`,
    cost,
  ];
  return figures.filter(Boolean).join(" · ");
}

export class CardView {
  element = h("article", { class: "card", tabindex: -1 });
  screen = new Screen();
  /** Near enough to the viewport for its screen to be worth drawing. */
  near = false;
  inSight = false;
  open = false;
  /** @type {Panel | null} */
  panel = null;
  #wantsKeys = false;
  #name = h("span", { class: "name" });
  #label = h("span", { class: "label" });
  #age = h("span", { class: "age" });
  #task = h("span", { class: "task" });
  #chips = h("div", { class: "chips" });
  #figures = h("span", { class: "figures" });
  #subject = new Subject();
  #zoomButton = h("button", { class: "zoom-button", onclick: () => this.zoom() });
  #chipsChanged = changeDetector();
  #headChanged = changeDetector();
  frame = h("div", { class: "screen" }, this.screen.element, this.#subject.element, this.#zoomButton);
  title = h("button", { class: "title" }, h("span", { class: "light" }), this.#name, icon(ICONS.up));

  /** @param {Card} card */
  constructor(card) {
    /** The card as shown, which may be a moment behind the store. */
    this.card = card;
    this.element.dataset.id = card.id;
    // A whole screen lies above the zoom button, so that it can be panned.
    this.screen.element.onclick = () => this.zoom();
    const menu = iconButton("More", ICONS.more, () => this.showMenu());
    fill(
      this.element,
      h("div", { class: "card-head" }, h("h3", null, this.title), this.#age, menu),
      h("div", { class: "facts" }, h("p", { class: "doing" }, this.#label, this.#task), this.#chips),
      this.frame,
    );
  }

  /** @param {Card} card */
  update(card) {
    this.card = card;
    const { element, open } = this;
    const [look, label] = statusOf(card);
    const showKeys = this.#wantsKeys || needsKeys(card);
    const subject = (open && card.ask?.context) || "";
    // A question's subject stands in for its screen, unless keys are in use: they need the highlight.
    const showRows = !open || !card.ask || showKeys;
    const classes = { open, lost: card.lostAt !== null, needed: needsYou(card) };
    const doing = card.signals.error ?? card.signals.limit ?? card.task ?? "";
    if (this.#headChanged(card.name, card.state, doing, look, label, subject, showRows, classes)) {
      Object.assign(element.dataset, { state: card.state, look });
      for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, on);
      element.setAttribute("aria-label", `${card.name}, ${label}`);
      this.title.setAttribute("aria-expanded", `${open}`);
      this.#zoomButton.setAttribute("aria-label", `Open the terminal of ${card.name}`);
      setText(this.#name, card.name);
      setText(this.#label, label);
      setText(this.#task, doing);
      this.screen.element.hidden = !showRows && subject !== "";
    }
    this.#subject.show(subject, card.fingerprint);
    const chips = chipsOf(card);
    if (this.#chipsChanged(chips)) {
      const drawn = chips.map(({ text, title, tone = "" }) => h("span", { class: `chip ${tone}`, title }, text));
      fill(this.#chips, drawn, this.#figures);
    }
    setText(this.#figures, figuresOf(card));
    setText(this.#age, this.#ageText);
    if (open || this.panel) this.screen.fit(card, open && showKeys);
    this.#updatePanel(showKeys);
  }

  /** @param {boolean} showKeys */
  #updatePanel(showKeys) {
    const { element, card } = this;
    const focused = element.querySelector("button:focus");
    if (this.open) {
      this.panel ??= new Panel(card, this.#subject);
      if (!this.panel.element.parentNode) element.append(this.panel.element);
      this.panel.update(card, showKeys);
    } else {
      this.panel?.element.remove();
      this.panel = null;
    }
    // A keyboard or screen reader keeps its place when the button that it was on goes.
    if (focused && !focused.isConnected) element.focus({ preventScroll: true });
  }

  get #ageText() {
    const { lostAt, enteredAt } = this.card;
    return lostAt === null ? age(enteredAt) : `${age(lostAt)} old`;
  }

  get hasAged() {
    return this.#age.textContent !== this.#ageText;
  }

  zoom() {
    markSeen(this.card);
    attempt(async () => (await import("../views/zoom.js")).zoomInto(this));
  }

  showMenu() {
    const { card } = this;
    const toggleKeys = () => {
      this.#wantsKeys = !this.#wantsKeys;
      this.update(this.card);
    };
    /** @type {Action[]} */
    const own = [
      { label: "Open the terminal", run: () => this.zoom() },
      { label: "Read more", run: () => readMore(this.card) },
    ];
    if (this.open && !needsKeys(card) && card.state !== "dead") {
      own.push({ label: this.#wantsKeys ? "Hide the keys" : "Show the screen and keys", run: toggleKeys });
    }
    const all = [...own, ...registry.cardActions.flatMap((actions) => actions(card) ?? [])];
    openMenu(card.name, all.sort((a, b) => +!!a.danger - +!!b.danger));
  }
}
