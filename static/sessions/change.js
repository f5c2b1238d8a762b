/** @import { Card } from "../core/types.js" */
import { ApiError, api, cardPath } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { attempt, confirmDialog, openDialog, toast } from "../core/overlays.js";
import { VERBATIM, labelled, openForm } from "./form.js";

/** A card that shares its session is named `session:window.pane`. @param {Card} card */
const sessionName = (card) => card.name.split(":")[0];

/** @param {Card} card */
export function showRename(card) {
  const name = h("input", { ...VERBATIM, value: sessionName(card), required: true, maxlength: 100, autofocus: true });
  const submit = () => api("POST", cardPath(card.id, "rename"), { name: name.value });
  openForm({ title: `Rename ${sessionName(card)}`, action: "Rename", fields: [labelled("New name", name)], submit });
  name.select();
}

/** @param {Card} card */
export async function end(card) {
  const title = `End ${card.name}${card.server ? ` on ${card.server}` : ""}?`;
  const running = card.state === "dead" ? "Its screen is lost." : `This stops ${card.agent ?? card.command}, and its screen is lost.`;
  if (!(await confirmDialog({ title, message: running, action: "End session", danger: true }))) return;
  try {
    await endAs(card);
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "several_panes")) throw error;
    askHowMuch(card, error.body.panes);
  }
}

/** @param {Card} card @param {"pane" | "session"} [scope] */
async function endAs(card, scope) {
  await api("POST", cardPath(card.id, "end"), { scope });
  toast(`Ended ${scope === "session" ? sessionName(card) : card.name}.`);
}

/** @param {Card} card @param {number} panes */
function askHowMuch(card, panes) {
  const choose = (/** @type {"pane" | "session"} */ scope) => () => {
    close();
    attempt(() => endAs(card, scope));
  };
  // Cancel is last, where a second tap on the previous dialog's button would land.
  const { close } = openDialog({
    title: `${sessionName(card)} has ${panes} panes`,
    content: h(
      "div",
      { class: "stack" },
      h("p", null, "Nothing has been ended yet."),
      button(`End all ${panes} panes`, choose("session"), "danger"),
      button("End only this pane", choose("pane")),
      button("Cancel", () => close()),
    ),
  });
}
