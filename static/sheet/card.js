// One card: a tile, or open with its panel.
/** @import { Action, Card, Chip } from "../core/types.js" */
import { ICONS, changeDetector, fill, h, iconButton, setText } from "../core/dom.js";
import { attempt, openMenu } from "../core/overlays.js";
import { registry } from "../core/registry.js";
import { age } from "../core/time.js";
import { Panel, needsKeys, readMore } from "./panel.js";
import { markSeen } from "./replies.js";
import { Screen } from "./screen.js";
import { statusOf } from "./status.js";

/** @type {Record<string, string>} */
const UNITS = { todos: "done", subagents: "subagents", tokens: "tokens", context: "context" };

/** @param {Card} card @returns {Chip[]} */
function chipsOf(card) {
  const places = Object.entries({ Server: card.server, Client: card.client, Repository: card.repo });
  const signals = Object.entries(card.signals).map(([name, value]) => {
    /** @type {Chip["tone"]} */
    const tone = name === "error" || name === "limit" ? "bad" : "plain";
    return { text: UNITS[name] && !/[a-z]{3}/i.test(value) ? `${value} ${UNITS[name]}` : value, title: name, tone };
  });
  return [
    ...places.flatMap(([title, text]) => (text ? { text, title } : [])),
    ...registry.chips.flatMap((chip) => chip(card) ?? []),
    ...signals,
  ];
}

export class CardView {
  element = h("article", { class: "card", tabindex: -1 });
  screen = new Screen();
  /** Near enough to the viewport for its screen to be worth drawing. */
  near = false;
  open = false;
  /** @type {Panel | null} */
  panel = null;
  #wantsKeys = false;
  #name = h("span", { class: "name" });
  #label = h("span", { class: "label" });
  #age = h("span", { class: "age" });
  #task = h("span", { class: "task" });
  #chips = h("div", { class: "chips" });
  #subject = h("pre", { class: "subject" });
  #zoomButton = h("button", { class: "zoom-button", onclick: () => this.zoom() });
  #chipsChanged = changeDetector();
  #headChanged = changeDetector();
  frame = h("div", { class: "screen" }, this.screen.element, this.#subject, this.#zoomButton);
  title = h("button", { class: "title" }, h("span", { class: "light" }), this.#name);

  /** @param {Card} card */
  constructor(card) {
    /** The card as shown, which may be a moment behind the store. */
    this.card = card;
    this.element.dataset.id = card.id;
    const menu = iconButton("More", ICONS.more, () => this.showMenu());
    fill(
      this.element,
      h("div", { class: "card-head" }, h("h3", null, this.title), this.#age, menu),
      h("p", { class: "doing" }, this.#label, this.#task),
      this.#chips,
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
    const lost = card.lostAt !== null;
    if (this.#headChanged(card.name, card.task, card.state, card.unseen, look, label, open, subject, showRows, lost)) {
      Object.assign(element.dataset, { state: card.state, look });
      for (const [name, on] of Object.entries({ open, lost, unseen: card.unseen })) element.classList.toggle(name, on);
      element.setAttribute("aria-label", `${card.name}, ${label}`);
      this.title.setAttribute("aria-expanded", `${open}`);
      this.#zoomButton.setAttribute("aria-label", `Open the terminal of ${card.name}`);
      setText(this.#name, card.name);
      setText(this.#label, label);
      setText(this.#task, card.task ?? "");
      setText(this.#subject, subject);
      this.screen.element.hidden = !showRows && subject !== "";
    }
    const chips = chipsOf(card);
    if (this.#chipsChanged(chips)) {
      fill(this.#chips, chips.map(({ text, title, tone = "" }) => h("span", { class: `chip ${tone}`, title }, text)));
    }
    this.tick();
    if (this.near && !this.screen.element.hidden) this.screen.draw(card);
    if (open) {
      this.panel ??= new Panel(card);
      if (!this.panel.element.parentNode) element.append(this.panel.element);
      this.panel.update(card, showKeys);
    } else {
      this.panel?.element.remove();
      this.panel = null;
    }
  }

  tick() {
    const { lostAt, enteredAt } = this.card;
    setText(this.#age, lostAt === null ? age(enteredAt) : `${age(lostAt)} old`);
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
    openMenu(card.name, [...own, ...registry.cardActions.flatMap((actions) => actions(card) ?? [])]);
  }
}
