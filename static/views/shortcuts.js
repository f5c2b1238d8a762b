import { api } from "../core/api.js";
import { ICONS, fill, h, iconButton } from "../core/dom.js";
import { attempt } from "../core/overlays.js";

/** The Settings section. Each change is saved at once. @param {HTMLElement} container */
export async function render(container) {
  /** @type {string[]} */
  let texts = (await api("GET", "api/shortcuts")).shortcuts;
  let saving = Promise.resolve();
  const list = h("div", { class: "group" });
  const fresh = h("input", { class: "field", placeholder: "New shortcut", "aria-label": "New shortcut", autocapitalize: "off" });

  /** Changes go one at a time, each made on the outcome of the last. @param {(texts: string[]) => string[]} change @param {() => void} [then] */
  const save = (change, then = draw) => {
    saving = saving.then(() =>
      attempt(async () => {
        const shortcuts = change(texts).filter((text) => text.trim());
        await api("PUT", "api/shortcuts", { shortcuts });
        texts = shortcuts;
        then();
      }),
    );
  };

  /** @param {string} text @param {number} index */
  const row = (text, index) => {
    const field = h("input", { class: "grow bare", value: text, "aria-label": `Shortcut ${index + 1}`, autocapitalize: "off" });
    // Drawing again after an edit would take away the button that is being pressed.
    field.onchange = () => (field.value.trim() ? save((all) => all.with(index, field.value), () => {}) : (field.value = texts[index]));
    const raise = () => save((all) => all.toSpliced(index - 1, 2, all[index], all[index - 1]));
    const remove = () => save((all) => all.toSpliced(index, 1));
    return h(
      "div",
      { class: "row tight" },
      field,
      index > 0 && iconButton(`Move shortcut ${index + 1} up`, ICONS.up, raise),
      iconButton(`Remove shortcut ${index + 1}`, ICONS.close, remove),
    );
  };

  function draw() {
    fill(list, texts.map(row));
  }

  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const added = () => {
      fresh.value = "";
      draw();
    };
    save((all) => [...all, fresh.value], added);
  };

  draw();
  fill(
    container,
    list,
    h("form", { class: "inline-form", onsubmit }, fresh, h("button", { class: "button" }, "Add")),
    h("p", { class: "hint" }, "Replies that you send often, one tap each. All your devices share them."),
  );
}
