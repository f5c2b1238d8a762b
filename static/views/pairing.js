import { api, unpair } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { loadStyles } from "../core/overlays.js";
import { stored } from "../core/storage.js";

function deviceName() {
  const agent = navigator.userAgent;
  const system = /iPhone|iPad|Android|Mac|Windows/.exec(agent)?.[0] ?? "Linux";
  const browser = ["Firefox", "Edg", "Chrome", "Safari"].find((name) => agent.includes(name)) ?? "browser";
  const installed = matchMedia("(display-mode: standalone)").matches;
  return `${system} ${installed ? "app" : browser.replace("Edg", "Edge")}`;
}

/** @param {string} code @param {string} name */
async function pair(code, name) {
  const { token } = await api("POST", "api/pair", { code: code.trim(), name: name.trim() || deviceName() });
  stored.set("token", token);
  stored.set("revoked", null);
}

/** Shows the form until a code is accepted. @param {string} problem */
function askForCode(problem) {
  const code = h("input", {
    class: "field code",
    required: true,
    autocomplete: "one-time-code",
    autocapitalize: "characters",
    autocorrect: "off",
    spellcheck: "false",
  });
  const name = h("input", { class: "field", value: deviceName(), maxlength: 60 });
  const notice = h("p", { class: "notice bad", role: "alert" }, problem);
  const submit = h("button", { class: "button primary" }, "Pair");
  const form = h(
    "form",
    { class: "stack" },
    h("label", null, "Pairing code", code),
    h("label", null, "Name of this device", name),
    notice,
    submit,
  );
  fill(
    document.body,
    h(
      "main",
      { class: "pairing" },
      h("img", { src: "icons/icon.svg", alt: "", width: 64, height: 64 }),
      h("h1", { class: "wordmark" }, "vigilō"),
      h("p", null, "Run ", h("code", null, "vigilo pair"), " on your box, or choose Add a device in the Settings of one that is paired."),
      form,
    ),
  );
  return new Promise((paired) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      submit.disabled = true;
      pair(code.value, name.value).then(paired, (error) => {
        notice.textContent = error.message;
        submit.disabled = false;
      });
    };
  });
}

/** Resolves once this device has a token, from the link's code or a typed one. */
export async function ensurePaired() {
  const code = new URLSearchParams(location.hash.slice(1)).get("pair");
  const check = stored.get("token") && (await api("GET", "api/devices").catch((error) => error));
  if (check?.code === "wrong_login") unpair();
  // Unpairing reloads the page, which must still have the code then.
  if (check?.code === "wrong_login" || check?.status === 401) await new Promise(() => {});
  if (code !== null) history.replaceState(null, "", location.pathname);
  if (stored.get("token")) return;
  let problem = stored.get("revoked") ? "This device is no longer paired." : "";
  if (code) problem = await pair(code, "").then(() => "", (error) => error.message);
  if (stored.get("token")) return;
  await loadStyles(new URL("views.css", import.meta.url));
  await askForCode(problem);
}
