/** @import { SettingsSection } from "../core/types.js" */
import { fill, h } from "../core/dom.js";
import { loadStyles, openDialog } from "../core/overlays.js";
import { registry } from "../core/registry.js";

await loadStyles(new URL("views.css", import.meta.url));

/** @type {SettingsSection[]} */
const BUILT_IN = [
  { title: "Shortcuts", order: 10, load: () => import("./shortcuts.js") },
  { title: "Devices", order: 90, load: () => import("./devices.js") },
];

/** @param {SettingsSection} section @param {HTMLElement} container */
async function render({ load }, container) {
  try {
    return await (await load()).render(container);
  } catch (error) {
    return fill(container, h("p", { class: "notice bad" }, /** @type {Error} */ (error).message));
  }
}

export function showSettings() {
  const sections = [...BUILT_IN, ...registry.settings].sort((a, b) => (a.order ?? 50) - (b.order ?? 50));
  const shown = sections.map((section) => {
    const container = h("div", { class: "stack" });
    const element = h("section", { class: "setting", "aria-label": section.title }, h("h3", null, section.title), container);
    return { element, rendered: render(section, container) };
  });
  openDialog({
    title: "Settings",
    tall: true,
    content: shown.map(({ element }) => element),
    onClose: () => shown.forEach(async ({ rendered }) => (await rendered)?.()),
  });
}
