// The Notifications section of Settings, which the bell also opens on its own.
/** @import { Status } from "./subscription.js" */
import { api } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { attempt, loadStyles, openDialog, toast } from "../core/overlays.js";
import { stored } from "../core/storage.js";
import { age } from "../core/time.js";
import { bell } from "./feature.js";
import { obstacle } from "./guidance.js";
import { preferencesGroup } from "./preferences.js";
import { prepare, renew, turnOff } from "./subscription.js";

await loadStyles(new URL("alerts.css", import.meta.url));

const PITCH = "Get one notification when a session needs you. It names the session, and never shows what is on its screen.";

/** @param {string | null} text */
const problem = (text) => text && h("p", { class: "notice bad", role: "alert" }, text);

/** @param {HTMLElement} container @param {string | null} error */
function drawOff(container, error) {
  const preparing = prepare();
  /** @type {Awaited<typeof preparing> | undefined} */
  let prepared;
  // A failure shows on the tap, where it can be understood.
  preparing.then((ready) => (prepared = ready)).catch(() => {});
  const turnOn = async () => {
    action.disabled = true;
    try {
      await (prepared ?? (await preparing)).turnOn();
      await render(container);
    } catch (failure) {
      const blocked = obstacle();
      if (blocked) fill(container, blocked);
      else drawOff(container, `Could not turn notifications on. ${/** @type {Error} */ (failure).message}`);
    }
  };
  const action = button("Turn on notifications", turnOn, "primary");
  fill(container, h("p", null, PITCH), problem(error), action);
}

/** @param {HTMLElement} container @param {Status} status */
async function drawOn(container, { last_success, last_error }) {
  /** @param {string} label @param {() => Promise<unknown>} run */
  const action = (label, run) =>
    button(label, async ({ currentTarget }) => {
      /** @type {HTMLButtonElement} */ (currentTarget).disabled = true;
      await attempt(run);
      await render(container);
    });
  const test = async () => {
    /** @type {{results: {ok: boolean, message: string}[]}} */
    const { results } = await api("POST", "api/push/test");
    toast(results.some(({ ok }) => ok) ? "Sent. It should arrive in a moment." : "The test could not be sent.");
  };
  const last = last_success ? ` The last was sent ${age(last_success * 1000)} ago.` : "";
  bell.hidden = !last_error;
  fill(
    container,
    problem(last_error && `The last notification failed. ${last_error}`),
    await preferencesGroup(),
    h("div", { class: "actions" }, action("Send a test", test), action("Turn off", turnOff)),
    h("p", { class: "hint" }, `Notifications wait while you are typing at the desk or using this app.${last}`),
  );
}

/** @param {HTMLElement} container */
export async function render(container) {
  const blocked = obstacle();
  if (blocked) return fill(container, blocked);
  try {
    const status = await renew();
    return status ? await drawOn(container, status) : drawOff(container, null);
  } catch (error) {
    return drawOff(container, /** @type {Error} */ (error).message);
  }
}

export async function show() {
  const container = h("div", { class: "stack" });
  await render(container);
  const onClose = () => {
    if (stored.get("push") === "on") return;
    stored.set("push", "off");
    bell.hidden = true;
  };
  openDialog({ title: "Notifications", content: container, onClose });
}
