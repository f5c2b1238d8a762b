import { api } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { attempt, openDialog } from "../core/overlays.js";

/**
 * @typedef {object} Receipt
 * @property {number} at
 * @property {string} device_name
 * @property {string} session
 * @property {string | null} server
 * @property {string} action
 * @property {number[]} options
 * @property {string | null} key
 * @property {string} outcome
 */

const IN_SETTINGS = 3;
const FIRST_PAGE = 100;
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
/** @type {Record<string, string>} */
const OUTCOMES = { stale: "refused as stale" };

/** @param {Receipt} receipt */
function deed({ action, options, key }) {
  const numbers = options.join(", ");
  /** @type {Record<string, string>} */
  const deeds = {
    option: `Option ${numbers}`,
    options: numbers ? `Options ${numbers}` : "No options",
    option_text: `Option ${numbers} with text`,
    text: "Text",
    key: `${key} key`,
    terminal: "Terminal",
    start: "Start",
    rename: "Rename",
    end: "End",
    upload: "File",
  };
  return deeds[action] ?? action;
}

/** @param {Receipt} receipt @param {Intl.DateTimeFormat} clock */
function row(receipt, clock) {
  const { at, device_name, session, server, outcome } = receipt;
  return h(
    "div",
    { class: "row", role: "listitem" },
    h(
      "div",
      { class: "grow" },
      h("b", null, server ? `${session} on ${server}` : session),
      ` · ${deed(receipt)}`,
      h("p", { class: "hint" }, `${clock.format(at * 1000)} · ${device_name}`),
    ),
    h("span", { class: ["seen", "done"].includes(outcome) ? "chip" : "chip bad" }, OUTCOMES[outcome] ?? outcome),
  );
}

/** @param {Receipt[]} receipts @param {Intl.DateTimeFormat} clock */
const list = (receipts, clock) => h("div", { class: "group", role: "list" }, receipts.map((receipt) => row(receipt, clock)));

/** @param {number} limit @returns {Promise<{receipts: Receipt[], more: boolean}>} */
const latest = (limit) => api("GET", `api/receipts?limit=${limit}`);

/** @param {HTMLElement} page @param {number} limit */
async function drawPage(page, limit) {
  const { receipts, more } = await latest(limit);
  /** @type {Map<string, Receipt[]>} */
  const days = new Map();
  for (const receipt of receipts) {
    const day = DAY.format(receipt.at * 1000);
    if (!days.get(day)?.push(receipt)) days.set(day, [receipt]);
  }
  fill(
    page,
    [...days].flatMap(([day, ofDay]) => [h("h3", { class: "hint" }, day), list(ofDay, TIME)]),
    more && button("Show older", () => attempt(() => drawPage(page, limit * 2))),
  );
}

async function showAll() {
  const page = h("div", { class: "stack" });
  await drawPage(page, FIRST_PAGE);
  openDialog({ title: "Receipts", tall: true, content: page });
}

/** The Settings section. @param {HTMLElement} container */
export async function render(container) {
  const { receipts, more } = await latest(IN_SETTINGS);
  fill(
    container,
    receipts.length > 0 && list(receipts, MOMENT),
    more && button("Show all receipts", () => attempt(showAll)),
    h("p", { class: "hint" }, "Everything done through vigilō is noted here, without the text of any screen or reply."),
  );
}
