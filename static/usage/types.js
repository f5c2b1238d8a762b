// The shapes of GET /api/usage. A figure of null is unknown.

/** @typedef {{source: "screen" | "statusline" | "log", basis: string, observed_at: number, stale: boolean}} Provenance */
/** @typedef {Provenance & {provider: string, window: string, minutes: number | null, utilisation: number | null, resets_at: number | null}} QuotaWindow */
/** @typedef {Provenance & {metric: "tokens" | "context_tokens" | "context" | "cost" | "limit", value: number | null}} Reading */
/** @typedef {{card: string | null, name: string | null, agent: string | null, readings: Reading[]}} Session */
/** @typedef {{input: number, cache_read: number, cache_write: number, output: number}} Parts */
/** @typedef {Provenance & {provider: string, period: "today" | "week" | "all", tokens: number | null, parts: Parts | null, unrecognised: number}} Total */

/**
 * @typedef {object} Report
 * @property {QuotaWindow[]} windows
 * @property {Session[]} sessions
 * @property {Total[]} totals
 * @property {{path: string, problem: string | null}[]} folders
 * @property {{done: number, total: number} | null} importing
 */

export {};
