/** @import { Attachment, TaskDetail } from "./types.js" */
import { api } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { attempt, toast } from "../core/overlays.js";
import { refuseLarge } from "../uploads/upload.js";
import { taskPath, write } from "./data.js";
import { heading } from "./parts.js";

const TRANSFER_MS = 600_000;

/** A plain link cannot carry the token. @param {string} task @param {Attachment} attachment */
async function download(task, { id, name }) {
  const content = await api("GET", taskPath(task, `attachments/${id}`), undefined, { file: true, signal: AbortSignal.timeout(TRANSFER_MS) });
  // With this type, no browser shows it as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} task @param {File[]} files */
async function upload(task, files) {
  refuseLarge(files);
  for (const file of files) {
    toast(`Sending ${file.name}…`);
    await write("POST", taskPath(task, `attachments?name=${encodeURIComponent(file.name)}`), file, { signal: AbortSignal.timeout(TRANSFER_MS) });
    toast(`Attached ${file.name}.`);
  }
}

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** @param {TaskDetail} task */
export function attachmentsOf({ id, attachments }) {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    attempt(() => upload(id, files));
  };
  const row = (/** @type {Attachment} */ file) =>
    h("button", { class: "row", onclick: () => attempt(() => download(id, file)) }, h("span", { class: "grow" }, file.name), h("span", { class: "hint" }, size(file.size)));
  return [heading("Files", button("Attach a file", () => picker.click(), "quiet")), picker, h("div", { class: "group" }, attachments.map(row))];
}
