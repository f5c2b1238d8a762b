// Half-typed replies, kept on this device. Secrets never come here.
import { stored } from "../core/storage.js";

const KEPT_MS = 7 * 86_400_000;

/** @param {string} key @returns {{text: string, at: number, fingerprint?: string}} */
const read = (key) => JSON.parse(stored.get(key) ?? '{"text":""}');

/** @param {string} id */
export const draftOf = (id) => read(`draft:${id}`).text;

/** The fingerprint of the prompt that a draft was begun at. @param {string} id */
export const promptOfDraft = (id) => read(`draft:${id}`).fingerprint;

/** @param {string} id @param {string} text @param {string} [fingerprint] */
export const keepDraft = (id, text, fingerprint) =>
  stored.set(`draft:${id}`, text && JSON.stringify({ text, at: Date.now(), fingerprint }));

export function dropOldDrafts() {
  for (const key of stored.keys()) {
    if (key.startsWith("draft:") && Date.now() - read(key).at > KEPT_MS) stored.set(key, null);
  }
}
