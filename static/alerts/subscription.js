// This browser's push subscription, and the server's copy of it.
import { api } from "../core/api.js";
import { ROOT, stored } from "../core/storage.js";

/** @typedef {{expired: boolean, last_success: number | null, last_error: string | null}} Status */

const PATH = "api/push/subscriptions";
const WORKER_WAIT_MS = 15_000;

export const timeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @returns {Promise<Uint8Array<ArrayBuffer>>} */
async function serverKey() {
  const { key } = await api("GET", "api/push/key");
  return Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));
}

/** @returns {Promise<ServiceWorkerRegistration>} */
function worker() {
  return new Promise((resolve, reject) => {
    navigator.serviceWorker.ready.then(resolve);
    setTimeout(() => reject(new Error("The app's background worker has not started. Reload, and try again.")), WORKER_WAIT_MS);
  });
}

const current = async () => (await navigator.serviceWorker.getRegistration())?.pushManager?.getSubscription();

/** Fetches all that subscribing needs, since Safari allows it only straight from a tap. */
export async function prepare() {
  const [registration, key] = await Promise.all([worker(), serverKey()]);
  const subscribe = () => registration.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });

  /** @param {PushSubscription} subscription @returns {Promise<Status>} */
  async function send(subscription) {
    const body = { ...subscription.toJSON(), app_url: ROOT.href, time_zone: timeZone() };
    const status = await api("POST", PATH, body);
    stored.set("push", "on");
    // The worker cannot read localStorage, and needs the token for a notification's Mute.
    registration.active?.postMessage({ type: "push-token", token: stored.get("token") });
    return status;
  }

  /** @param {PushSubscription} subscription */
  function isForThisServer({ options: { applicationServerKey } }) {
    return !applicationServerKey || new Uint8Array(applicationServerKey).join() === key.join();
  }

  return {
    turnOn: async () => send(await subscribe()),
    /** @param {PushSubscription | null | undefined} old */
    async renew(old) {
      if (old) {
        const status = isForThisServer(old) && (await send(old));
        if (status && !status.expired) return status;
        await api("DELETE", PATH, { endpoint: old.endpoint });
        await old.unsubscribe();
      }
      return send(await subscribe());
    },
  };
}

/** Sends the subscription again, replacing one that was lost. Null if notifications are off here. */
export async function renew() {
  if (Notification.permission !== "granted") return null;
  const old = await current();
  return old || stored.get("push") === "on" ? (await prepare()).renew(old) : null;
}

export async function turnOff() {
  await api("DELETE", PATH, {});
  stored.set("push", "off");
  await (await current())?.unsubscribe();
}
