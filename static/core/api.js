import { ROOT, stored } from "./storage.js";

const TOKEN_REFUSED = 4401;

export class ApiError extends Error {
  /**
   * @param {number} status 0 when no response came, so the request may or may not have arrived.
   * @param {any} body
   */
  constructor(status, body) {
    super(body?.message ?? "vigilō did not answer. Check your connection.");
    this.status = status;
    this.body = body;
    /** @type {string | undefined} */
    this.code = body?.error;
  }
}

/**
 * Calls the API and returns its JSON, or throws an ApiError whose message can be shown.
 * @param {string} method
 * @param {string} path Relative, as "api/shortcuts".
 * @param {unknown} [body] Sent as JSON; a Blob or FormData goes as it is.
 * @param {{headers?: Record<string, string>, signal?: AbortSignal, file?: boolean}} [options] `file` returns a Blob.
 * @returns {Promise<any>}
 */
export async function api(method, path, body, { headers, file, signal = AbortSignal.timeout(60_000) } = {}) {
  const token = stored.get("token");
  const raw = body === undefined || body instanceof Blob || body instanceof FormData;
  let response, text;
  try {
    response = await fetch(new URL(path, ROOT), {
      method,
      signal,
      cache: "no-store",
      body: raw ? body : JSON.stringify(body),
      headers: {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(!raw && { "Content-Type": "application/json" }),
        ...headers,
      },
    });
    if (file && response.ok) return await response.blob();
    text = await response.text();
  } catch {
    throw new ApiError(0, null);
  }
  const answer = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return answer;
  if (response.status === 401 && token) unpair();
  throw new ApiError(response.status, answer);
}

/** @param {string} id @param {string} action */
export const cardPath = (id, action) => `api/sessions/${encodeURIComponent(id)}/${action}`;

/**
 * Opens a WebSocket that sends the token and `fields` first, before any "open" listener of yours runs.
 * @param {string} path Relative, as `cardPath(id, "terminal")`.
 * @param {Record<string, unknown>} [fields]
 */
export function openSocket(path, fields) {
  const socket = new WebSocket(new URL(path, ROOT).href.replace("http", "ws"));
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => socket.send(JSON.stringify({ token: stored.get("token"), ...fields })));
  socket.addEventListener("close", ({ code }) => code === TOKEN_REFUSED && unpair());
  return socket;
}

/** Forgets the token and the drafts. Loading afresh also drops every screen from memory. */
export function unpair() {
  for (const key of stored.keys()) stored.set(key, null);
  stored.set("revoked", "yes");
  location.reload();
}
