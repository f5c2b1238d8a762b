// Snooze, questions only and quiet hours, for this device.
import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { clock } from "./feature.js";
import { timeZone } from "./subscription.js";

/** @typedef {{questions_only: boolean, quiet_hours: {start: string, end: string} | null, snoozed_until: number | null}} Preferences */

const SNOOZE_HOURS = [1, 3, 8];

/** @param {string} label @param {string} hint @param {HTMLInputElement} input */
const switchRow = (label, hint, input) =>
  h("label", { class: "row push-row" }, h("span", { class: "grow" }, label, h("p", { class: "hint" }, hint)), input);

export async function preferencesGroup() {
  /** @type {Preferences} */
  let saved = await api("GET", "api/push/preferences");
  let saving = Promise.resolve();
  const toggle = () => h("input", { type: "checkbox", role: "switch", class: "push-switch", onchange: save });
  /** @param {string} label @param {string} value */
  const time = (label, value) => h("input", { type: "time", class: "field", "aria-label": label, value, onchange: save });
  const [questionsOnly, quiet] = [toggle(), toggle()];
  const [start, end] = [time("Quiet from", "22:00"), time("Quiet until", "07:00")];
  const hours = h("div", { class: "row push-row" }, start, "to", end);
  const snoozeRow = h("div", { class: "row tight" });

  /** Requests go one at a time. @param {string} method @param {string} path @param {object} body */
  function request(method, path, body) {
    const mine = (saving = saving.then(async () => {
      await attempt(async () => (saved = await api(method, path, body)));
      if (saving === mine) draw();
    }));
  }

  function save() {
    // A time that is half typed reads as empty, or passes through the other one.
    if (quiet.checked && saved.quiet_hours && !(start.value && end.value && start.value !== end.value)) return;
    const quiet_hours = quiet.checked ? { start: start.value, end: end.value } : null;
    request("PUT", "api/push/preferences", { questions_only: questionsOnly.checked, quiet_hours, time_zone: timeZone() });
  }

  /** @param {string} text @param {string} label @param {number} minutes */
  function snoozeButton(text, label, minutes) {
    const onclick = () => request("POST", "api/push/snooze", { minutes });
    return h("button", { class: "button quiet push-choice", "aria-label": label, onclick }, text);
  }

  function draw() {
    const { questions_only, quiet_hours, snoozed_until } = saved;
    questionsOnly.checked = questions_only;
    quiet.checked = quiet_hours !== null;
    hours.hidden = !quiet_hours;
    if (quiet_hours && !hours.contains(document.activeElement)) [start.value, end.value] = [quiet_hours.start, quiet_hours.end];
    const until = snoozed_until && snoozed_until * 1000 > Date.now() && clock(snoozed_until);
    fill(
      snoozeRow,
      h("span", { class: "grow" }, until ? `Snoozed until ${until}` : "Snooze all"),
      until ? snoozeButton("Resume", "Resume", 0) : SNOOZE_HOURS.map((each) => snoozeButton(`${each} h`, `Snooze for ${each} h`, each * 60)),
    );
  }

  draw();
  return h(
    "div",
    { class: "group" },
    snoozeRow,
    switchRow("Questions only", "Not when a turn ends or a session dies", questionsOnly),
    switchRow("Quiet hours", "One summary when they end", quiet),
    hours,
  );
}
