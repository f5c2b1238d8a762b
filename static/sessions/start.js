/** @import { Server } from "../core/types.js" */
import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { toast } from "../core/overlays.js";
import { stored } from "../core/storage.js";
import { topics } from "../core/store.js";
import { openCard } from "../sheet/app.js";
import { VERBATIM, labelled, openForm } from "./form.js";

/** @typedef {{profiles: {name: string, takes_prompt: boolean}[], folders: string[]}} Choices */

/** A prompt outlives a dialog that was closed by a slip of the thumb. */
let unsentPrompt = "";

/** One of a few, as a row of pills. @param {string} legend @param {() => unknown} onchange */
function pills(legend, onchange) {
  const row = h("div", { class: "pills", onchange });
  return {
    element: h("fieldset", { class: "session-part" }, h("legend", null, legend), row),
    get value() {
      return /** @type {HTMLInputElement | null} */ (row.querySelector(":checked"))?.value ?? "";
    },
    /** @param {string[]} values @param {string | null} [preferred] */
    offer(values, preferred) {
      const chosen = values.find((value) => value === preferred) ?? values[0];
      const radio = (/** @type {string} */ value) => h("input", { type: "radio", name: legend, value, checked: value === chosen });
      fill(row, values.map((value) => h("label", { class: "pill" }, radio(value), value || "Main")));
    },
  };
}

/** The last part of a path, with as much before it as tells it from the others. @param {string} path @param {string[]} all */
function shortened(path, all) {
  const parts = path.split("/");
  const endings = parts.map((_, index) => parts.slice(-1 - index).join("/"));
  return endings.find((ending) => ending && !all.some((other) => other !== path && other.endsWith(`/${ending}`))) ?? path;
}

export function showStart() {
  /** @type {Choices} */
  let choices = { profiles: [], folders: [] };
  let folderEdited = false;
  const server = pills("On", load);
  const profile = pills("Run", drawPrompt);
  const folder = h("input", { ...VERBATIM, placeholder: "~", oninput: () => (folderEdited = true) });
  const recent = h("div", { class: "pills recent", role: "group", "aria-label": "Recent folders" });
  const name = h("input", { ...VERBATIM, placeholder: "Named after the folder", maxlength: 100 });
  const prompt = h("textarea", { class: "field", rows: 3, placeholder: "Optional" }, unsentPrompt);
  const promptPart = labelled("First prompt", prompt);

  function drawPrompt() {
    promptPart.hidden = choices.profiles.some(({ name, takes_prompt }) => name === profile.value && !takes_prompt);
  }

  /** @param {string} path */
  function useFolder(path) {
    folder.value = path;
    folder.scrollLeft = folder.scrollWidth;
  }

  /** @param {Choices} offered */
  function draw(offered) {
    const { profiles, folders } = (choices = offered);
    profile.offer(profiles.map(({ name }) => name), profile.value || stored.get("profile"));
    const pill = (/** @type {string} */ path) =>
      h("button", { type: "button", class: "pill", title: path, onclick: () => useFolder(path) }, shortened(path, folders));
    fill(recent, folders.map(pill));
    if (!folderEdited) useFolder(folders[0] ?? "");
    drawPrompt();
  }

  async function load() {
    const asked = server.value;
    draw({ profiles: [], folders: [] });
    report(null);
    try {
      const offered = await api("GET", asked ? `api/profiles?server=${encodeURIComponent(asked)}` : "api/profiles");
      if (asked === server.value) draw(offered);
    } catch (error) {
      if (asked === server.value) report(error);
    }
  }

  async function submit() {
    if (!profile.value) throw new Error("There is nothing to run until this server has answered.");
    const { card } = await api("POST", "api/sessions", {
      server: server.value || null,
      profile: profile.value,
      folder: folder.value.trim(),
      name: name.value,
      prompt: promptPart.hidden ? "" : prompt.value,
    });
    stored.set("profile", profile.value);
    unsentPrompt = prompt.value = "";
    // After the dialog has closed, since it makes the sheet inert.
    setTimeout(() => (card ? openCard(card.id) : toast("It started, and has finished already.")));
  }

  // The first server is the one that the API means when none is named.
  const servers = /** @type {Server[]} */ (topics.get("servers") ?? []).map(({ name }, index) => (index ? name : ""));
  server.offer(servers);
  server.element.hidden = servers.length < 2;
  const { form, report } = openForm({
    title: "New session",
    action: "Start",
    fields: [server.element, profile.element, labelled("Folder", folder), recent, promptPart, labelled("Name", name)],
    submit,
    onClose: () => (unsentPrompt = prompt.value),
  });
  prompt.onkeydown = ({ key, ctrlKey, metaKey }) => void (key === "Enter" && (ctrlKey || metaKey) && form.requestSubmit());
  load();
}
