// Half-typed replies, kept on this device. Secrets never come here.
import { stored } from "../core/storage.js";

const KEPT_MS = 7 * 86_400_000;

/** @param {string} key @returns {{text: string, at: number}} */
const read = (key) => JSON.parse(stored.get(key) ?? '{"text":""}');

/** @param {string} id */
export const draftOf = (id) => read(`draft:${id}`).text;

/** @param {string} id @param {string} text */
export const keepDraft = (id, text) => stored.set(`draft:${id}`, text && JSON.stringify({ text, at: Date.now() }));

export function dropOldDrafts() {
  for (const key of stored.keys()) {
    if (key.startsWith("draft:") && Date.now() - read(key).at > KEPT_MS) stored.set(key, null);
  }
}
