import { api, unpair } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { attempt, confirmDialog, openDialog } from "../core/overlays.js";
import { ROOT } from "../core/storage.js";
import { age, duration } from "../core/time.js";

/** @typedef {{id: string, name: string, login: string | null, last_used: number, current: boolean}} Device */

const QUIET_ZONE = 4;

/** @param {string[]} rows Of "0" and "1". */
function qrCode(rows) {
  const size = rows.length + 2 * QUIET_ZONE;
  const canvas = h("canvas", { class: "qr", width: size, height: size, role: "img", "aria-label": "QR code of the pairing link" });
  const pen = canvas.getContext("2d");
  rows.forEach((row, y) => [...row].forEach((dot, x) => dot === "1" && pen?.fillRect(x + QUIET_ZONE, y + QUIET_ZONE, 1, 1)));
  return canvas;
}

/** @param {() => unknown} onClose */
async function addDevice(onClose) {
  const { code, url, qr, expires_in } = await api("POST", "api/pairing-codes");
  const address = url?.split("#")[0] ?? ROOT;
  // Without HTTPS in front, the address is this machine's loopback, which no phone can open.
  const scannable = url?.startsWith("https://");
  const advice = `${scannable ? "Scan this, or open" : "Open"} ${address} and type the code. It works once, within ${duration(expires_in)}.`;
  const hint = scannable
    ? "On an iPhone, add the page to the Home Screen first, and type the code in that app."
    : ["A phone needs an HTTPS address: run ", h("code", null, "vigilo setup"), " on your box."];
  openDialog({
    title: "Add a device",
    content: [scannable && qrCode(qr), h("p", { class: "code" }, code), h("p", null, advice), h("p", { class: "hint" }, hint)],
    onClose,
  });
}

/** @param {Device} device */
async function revoke({ id, name, current }) {
  const message = `${current ? "This device" : "It"} loses access at once, and needs a new code to come back.`;
  if (!(await confirmDialog({ title: `Revoke ${name}?`, message, action: "Revoke", danger: true }))) return;
  await api("DELETE", `api/devices/${encodeURIComponent(id)}`);
  if (current) unpair();
}

/** The Settings section. @param {HTMLElement} container */
export async function render(container) {
  /** @type {{devices: Device[]}} */
  const { devices } = await api("GET", "api/devices");
  const again = () => attempt(() => render(container));
  const rows = devices.map((device) => {
    const facts = [device.current ? "This device" : `Used ${age(device.last_used * 1000)} ago`, device.login];
    const onclick = () => attempt(() => revoke(device).then(again));
    return h(
      "div",
      { class: "row tight" },
      h("div", { class: "grow" }, device.name, h("p", { class: "hint" }, facts.filter(Boolean).join(" · "))),
      h("button", { class: "button quiet bad", "aria-label": `Revoke ${device.name}`, onclick }, "Revoke"),
    );
  });
  fill(container, h("div", { class: "group" }, rows), button("Add a device", () => attempt(() => addDevice(again))));
}
