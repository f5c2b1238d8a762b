/** Where the app is served from, with any path prefix. */
export const ROOT = new URL("../", import.meta.url);

const PREFIX = `vigilo${ROOT.pathname}`;

/** Texts kept on this device. */
export const stored = {
  /** @param {string} key */
  get: (key) => localStorage.getItem(PREFIX + key),

  /** @param {string} key @param {string | null} value An empty one removes the key. */
  set: (key, value) => (value ? localStorage.setItem(PREFIX + key, value) : localStorage.removeItem(PREFIX + key)),

  keys: () => Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : [])),
};
