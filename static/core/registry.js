// Where a feature plugs in. See also onTopic and cards in store.js, overlays.js, and embedCard in sheet/views.js.
/** @import { Action, Card, Chip, OtherNeeds, ReplyTool, SettingsSection, Tab } from "./types.js" */
import { Signal } from "./signal.js";

export const registry = {
  /** @type {SettingsSection[]} */
  settings: [],
  /** @type {HTMLElement[]} */
  headerItems: [],
  /** @type {((card: Card) => Chip | null)[]} */
  chips: [],
  /** @type {((card: Card) => Action | Action[] | null)[]} */
  cardActions: [],
  /** @type {ReplyTool[]} */
  replyTools: [],
  /** @type {Action[]} */
  emptyActions: [],
  /** Those that show now. @type {Set<Tab>} */
  tabs: new Set(),
  /** @type {OtherNeeds | null} */
  otherNeeds: null,
  /** @type {Signal} */
  changed: new Signal(),
};

/** Draws cards and header again: call it when what your chips or tools depend on has changed. */
export const refresh = () => registry.changed.emit();

/** @template T @param {T[]} list */
const adder = (list) => (/** @type {T} */ entry) => {
  list.push(entry);
  refresh();
};

/** Its module is loaded when Settings opens. */
export const addSettingsSection = adder(registry.settings);
/** The element stays yours to update or hide. A phone has room for about two icon buttons. */
export const addHeaderItem = adder(registry.headerItems);
/** Asked whenever a card is drawn, so keep it quick. */
export const addCardChip = adder(registry.chips);
/** Asked when a card's menu opens. */
export const addCardAction = adder(registry.cardActions);
export const addReplyTool = adder(registry.replyTools);
/** A button on the page that says there are no sessions. */
export const addEmptyAction = adder(registry.emptyActions);

/** What needs the person beside the cards, for the header, the title and the badge. @param {OtherNeeds} needs */
export function setOtherNeeds(needs) {
  if (needs.count === registry.otherNeeds?.count) return;
  registry.otherNeeds = needs;
  refresh();
}

/** Adds a tab beside the sheet, hidden until you call `setVisible(true)`. @param {Tab} tab */
export const addTab = (tab) => ({
  /** @param {boolean} visible */
  setVisible(visible) {
    if (visible === registry.tabs.has(tab)) return;
    registry.tabs[visible ? "add" : "delete"](tab);
    refresh();
  },
});

/** Runs now (features load after pairing), and at each return to the foreground. @param {() => unknown} run */
export function onForeground(run) {
  document.addEventListener("visibilitychange", () => document.hidden || run());
  run();
}
