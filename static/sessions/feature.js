import { ICONS, iconButton } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { addCardAction, addEmptyAction, addHeaderItem } from "../core/registry.js";

const label = "New session";
const run = async () => (await import("./start.js")).showStart();
const change = () => import("./change.js");

addHeaderItem(iconButton(label, ICONS.plus, () => attempt(run)));
addEmptyAction({ label, run });
addCardAction((card) => [
  { label: "Rename", run: async () => (await change()).showRename(card) },
  { label: "End session", danger: true, run: async () => (await change()).end(card) },
]);
