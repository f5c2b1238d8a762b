// The drawer that holds one task. It has an entry in the history, so Back closes it.
import { loadStyles, openDialog } from "../core/overlays.js";
import { showDetail } from "./detail.js";
import { newKey } from "./fields.js";

await loadStyles(new URL("drawer.css", import.meta.url));

/** @type {{element: HTMLDialogElement, show: (id: string) => void} | null} */
let drawer = null;
/** Going back takes a moment, and would close a drawer that opened within it. @type {Promise<unknown>} */
let left = Promise.resolve();

function create() {
  const entry = newKey();
  const listening = new AbortController();
  let stop = () => {};
  const onClose = () => {
    stop();
    listening.abort();
    if (history.state?.drawer !== entry) return;
    left = new Promise((done) => addEventListener("popstate", done, { once: true }));
    history.back();
  };
  const { element, body, close } = openDialog({ title: "Task", content: null, tall: true, onClose });
  const [heading] = element.getElementsByTagName("h2");
  element.classList.add("drawer");
  history.pushState({ drawer: entry }, "");
  // Coming back from its worker's terminal lands on this entry.
  addEventListener("popstate", () => history.state?.drawer === entry || close(), listening);

  /** @param {string} id */
  function show(id) {
    stop();
    element.ariaLabel = `Task ${id}`;
    stop = showDetail(id, { heading, container: body }, show);
    body.focus();
    dropNotification(id);
  }
  return { element, show };
}

/** @param {string} id */
async function dropNotification(id) {
  const registration = await navigator.serviceWorker?.getRegistration();
  for (const each of (await registration?.getNotifications?.({ tag: `notice:Task ${id}` })) ?? []) each.close();
}

/** @param {string} id */
export async function openDrawer(id) {
  await left;
  if (!drawer?.element.open) drawer = create();
  drawer.show(id);
}
