// The offline shell: the app's own files and nothing else, so no pane content is ever cached.
// The server fills in these two, so that any changed file makes this a new worker.
const SHELL_VERSION = "__VERSION__";
const SHELL_FILES = ["__FILES__"];

const shellWorker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const SHELL_ROOT = shellWorker.registration.scope;
const SHELL_PREFIX = `vigilo ${SHELL_ROOT} `;
const SHELL_CACHE = SHELL_PREFIX + SHELL_VERSION;
// The terminal's library is large, and of no use offline.
const SHELL_URLS = SHELL_FILES.filter((file) => !/^vendor\/|worker\.js$|\.png$|\.d\.m?ts$/.test(file)).map(
  (file) => SHELL_ROOT + (file === "index.html" ? "" : file),
);

if (SHELL_FILES.includes("alerts/push-worker.js")) importScripts("alerts/push-worker.js");

async function storeShell() {
  const cache = await caches.open(SHELL_CACHE);
  await cache.addAll(SHELL_URLS);
  await shellWorker.skipWaiting();
}

async function dropOldShells() {
  for (const name of await caches.keys()) {
    if (name.startsWith(SHELL_PREFIX) && name !== SHELL_CACHE) await caches.delete(name);
  }
  await shellWorker.clients.claim();
}

shellWorker.addEventListener("install", (event) => event.waitUntil(storeShell()));
shellWorker.addEventListener("activate", (event) => event.waitUntil(dropOldShells()));
shellWorker.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "");
  if (event.request.method !== "GET" || !SHELL_URLS.includes(url)) return;
  event.respondWith(caches.match(url, { cacheName: SHELL_CACHE }).then((kept) => kept ?? fetch(event.request)));
});
