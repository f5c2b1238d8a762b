// A question's options and the bare keys, as buttons.
/** @import { Ask, Option, Reply } from "../core/types.js" */
/** @import { Gate } from "./gate.js" */
import { ICONS, h, icon } from "../core/dom.js";

const ARMED_MS = 6000;

/** Why an option takes a second tap, if it does. @param {Option | undefined} option */
const caution = (option) => (option?.lasting ? "Lasts beyond this question" : option?.cut ? "Its label is cut" : "");

/**
 * Returns a function that runs an action at once, or where there is a reason for caution, at its second call.
 * @param {Gate} gate
 * @param {HTMLElement} hint Says that a second tap is due.
 */
function secondTap(gate, hint) {
  let armed = 0;
  const resting = hint.textContent;
  const disarm = () => {
    clearTimeout(armed);
    armed = 0;
    hint.textContent = resting;
    hint.classList.remove("armed");
  };
  return (/** @type {unknown} */ cautious, /** @type {() => unknown} */ action) => {
    if (armed || !cautious) {
      disarm();
      action();
      return;
    }
    armed = setTimeout(disarm, ARMED_MS);
    hint.textContent = "Tap again to confirm";
    hint.classList.add("armed");
    gate.deafen(); // so that a double tap is not two taps
  };
}

/**
 * @param {Ask} ask
 * @param {Gate} gate
 * @param {(reply: Reply) => unknown} send
 * @param {(option: Option, ticked?: Set<number>) => void} write Opens the reply box for an option's text.
 * @returns {{elements: HTMLElement[], actions: Map<number, () => void>}} `actions` does what a tap on each does.
 */
export function optionButtons(ask, gate, send, write) {
  const ticked = new Set(ask.options.filter(({ checked }) => checked).map(({ n }) => n));
  const actions = new Map();
  const elements = ask.options.map((option) => {
    const { n, label, description } = option;
    const ticks = ask.multi && !option.needs_text && !option.alone;
    const hint = h("small", { class: "caution", "aria-live": "polite" }, caution(option));
    const confirmed = secondTap(gate, hint);
    const choose = () => {
      if (option.needs_text) write(option, ask.multi ? ticked : undefined);
      else if (!ticks) send({ option: n });
      else {
        if (!ticked.delete(n)) ticked.add(n);
        main.setAttribute("aria-checked", `${ticked.has(n)}`);
      }
    };
    const action = () => confirmed(caution(option), choose);
    actions.set(n, action);
    const main = gate.button(
      { class: "option", "data-n": n, ...(ticks && { role: "checkbox", "aria-checked": `${ticked.has(n)}` }) },
      [
        h("span", { class: "number" }, n),
        h("span", { class: "grow" }, label, description && h("small", null, description), caution(option) && hint),
        ticks && h("span", { class: "tick" }, icon(ICONS.check)),
        option.needs_text && icon(ICONS.pencil),
      ],
      action,
    );
    const withText =
      option.takes_text &&
      !option.needs_text &&
      gate.button({ class: "icon-button", "aria-label": `Add text to option ${n}` }, icon(ICONS.pencil), () =>
        confirmed(caution(option), () => write(option)),
      );
    return h("div", { class: `choice${n === ask.selected ? " selected" : ""}` }, main, withText);
  });
  if (!ask.multi) return { elements, actions };
  const submit = () => send({ options: [...ticked].sort((a, b) => a - b) });
  return { elements: [...elements, gate.button({ class: "button primary" }, "Submit", submit)], actions };
}

/**
 * Arrows use up nothing, so they have a gate of their own, which a moving highlight does not deafen.
 * @param {Ask | null} ask
 * @param {Gate} gate
 * @param {Gate} arrowGate
 * @param {(reply: Reply) => unknown} send
 */
export function keyButtons(ask, gate, arrowGate, send) {
  const seen = ask && { selected: ask.selected, checked: ask.options.filter((o) => o.checked).map((o) => o.n) };
  const hint = h("small", { class: "caution", "aria-live": "polite" });
  const confirmed = secondTap(gate, hint);
  const cautious = caution(ask?.options.find(({ n }) => n === ask.selected));
  return [
    ...Object.entries({ Left: "←", Up: "↑", Down: "↓", Right: "→" }).map(([key, arrow]) =>
      arrowGate.button({ class: "button", "aria-label": key }, arrow, () => send({ key })),
    ),
    ...["Escape", "Tab"].map((key) => gate.button({ class: "button" }, key.slice(0, 3), () => send({ key }))),
    ...["Space", "Enter"].map((key) =>
      gate.button({ class: "button" }, key, () => confirmed(cautious, () => send({ key, ...seen }))),
    ),
    hint,
  ];
}
