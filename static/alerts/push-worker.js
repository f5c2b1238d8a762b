// Shows pushes and acts on taps. worker.js imports this, and shares its global scope.
const pushWorker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PUSH_ROOT = pushWorker.registration.scope;
const CARD_TAG = "card:";
const MUTE_MINUTES = 60;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** The token is kept here as well, since a worker cannot read localStorage. @param {(store: IDBObjectStore) => IDBRequest} use */
async function withTokens(use) {
  const opening = indexedDB.open("vigilo-push");
  opening.onupgradeneeded = () => opening.result.createObjectStore("tokens");
  const database = await resultOf(opening);
  return resultOf(use(database.transaction("tokens", "readwrite").objectStore("tokens"))).finally(() => database.close());
}

/** @param {string} path @param {object} body */
async function postAsDevice(path, body) {
  const token = await withTokens((tokens) => tokens.get(PUSH_ROOT));
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const signal = AbortSignal.timeout(15_000);
  return fetch(PUSH_ROOT + path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

/** @param {PushMessageData | null} data */
function readPush(data) {
  try {
    return data?.json() ?? {};
  } catch {
    return {};
  }
}

/** @param {string} title @param {string} body @param {string} tag @param {string} link */
function notify(title, body, tag, link) {
  const actions = tag.startsWith(CARD_TAG) ? [{ action: "mute", title: "Mute for an hour" }] : [];
  // Without renotify, a new question would replace the last one in silence.
  const options = { body, tag, actions, renotify: true, icon: "icons/icon-192.png", data: { link } };
  return pushWorker.registration.showNotification(title, options);
}

/** Every push shows something, whatever it holds: Safari ends a subscription after three that do not. @param {PushEvent} event */
async function showPush({ data }) {
  const { notification, app_badge } = readPush(data);
  const { title, body = "A session needs you.", tag, navigate } = notification ?? {};
  // Safari does not replace a notification by its tag.
  const older = tag ? await pushWorker.registration.getNotifications({ tag }).catch(() => []) : [];
  for (const each of older) each.close();
  await notify(title || "vigilō", body, String(tag || "push"), String(navigate ?? "").replace(/^[^#]*/, ""));
  if (Number.isInteger(app_badge)) await navigator.setAppBadge?.(app_badge).catch(() => {});
}

/** @param {string} link A fragment, so that a tap never leads outside the app. */
async function openApp(link) {
  const windows = await pushWorker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const page = windows.find(({ url }) => url.replace(/[?#].*/, "") === PUSH_ROOT);
  if (!page) return void (await pushWorker.clients.openWindow(PUSH_ROOT + link));
  const id = new URLSearchParams(link.slice(1)).get("card");
  // A message leaves the page as it is, drafts and all.
  page.postMessage(id ? { type: "open-card", id } : { type: "open-link", link });
  await page.focus();
}

/** @param {Notification} notification */
async function muteCard({ title, tag, data }) {
  const path = `api/sessions/${encodeURIComponent(tag.slice(CARD_TAG.length))}/mute`;
  const response = await postAsDevice(path, { minutes: MUTE_MINUTES }).catch(() => null);
  if (response?.ok || response?.status === 404) return;
  await notify(title, "Could not mute it. Check your connection and Tailscale.", tag, data.link);
}

/** @param {PushSubscriptionChangeEvent} event */
async function resubscribe({ oldSubscription, newSubscription }) {
  const subscription =
    newSubscription ?? (oldSubscription && (await pushWorker.registration.pushManager.subscribe(oldSubscription.options)));
  if (subscription) await postAsDevice("api/push/subscriptions", { ...subscription.toJSON(), app_url: PUSH_ROOT });
}

pushWorker.addEventListener("push", (event) => event.waitUntil(showPush(event)));
pushWorker.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(resubscribe(event)));
pushWorker.addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  notification.close();
  event.waitUntil(action === "mute" ? muteCard(notification) : openApp(notification.data?.link ?? ""));
});
pushWorker.addEventListener("message", (event) => {
  if (event.data?.type === "push-token") event.waitUntil(withTokens((tokens) => tokens.put(event.data.token, PUSH_ROOT)));
});
