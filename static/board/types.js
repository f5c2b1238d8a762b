// Types alone, for JSDoc. They follow server/board/model.py, as far as the app reads it. Times are epoch seconds.

/** @typedef {"triage" | "todo" | "ready" | "running" | "blocked" | "review" | "done" | "archived"} Status */

/** @typedef {{needs_you: number, workers: Record<string, string>}} Glance The live feed's topic. */

/**
 * @typedef {object} Run
 * @property {number} id
 * @property {number} attempt
 * @property {string} profile
 * @property {string} status Its outcome once it has one, and until then its phase.
 * @property {string} phase
 * @property {number} started_at
 * @property {number | null} ended_at
 * @property {string | null} reason
 * @property {string | null} folder
 * @property {string | null} card
 */

/**
 * @typedef {object} Task
 * @property {string} id
 * @property {string} title
 * @property {Status} status
 * @property {number} revision
 * @property {string | null} profile
 * @property {number} priority
 * @property {string} board
 * @property {string | null} tenant
 * @property {number | null} start_at
 * @property {string} workspace
 * @property {number | null} max_runtime
 * @property {boolean} auto_accept
 * @property {string | null} created_by
 * @property {number} moved_at
 * @property {string | null} block_kind
 * @property {string | null} block_reason
 * @property {boolean} needs_you
 * @property {string[]} parents
 * @property {string[]} waiting_on
 * @property {Run[]} runs
 * @property {{allowed: boolean, reason: string, until: number | null} | null} verdict
 */

/** @typedef {{id: string, title: string, status: Status}} Relative */
/** @typedef {{id: number, at: number, kind: string, actor: string, run: number | null, detail: Record<string, any>}} TaskEvent */
/** @typedef {{id: number, name: string, size: number}} Attachment */

/**
 * @typedef {object} Details
 * @property {string} body
 * @property {string | null} summary
 * @property {Record<string, unknown> | null} metadata
 * @property {Relative[]} waits_for
 * @property {Relative[]} children
 * @property {{at: number, author: string, text: string}[]} comments
 * @property {Attachment[]} attachments
 * @property {TaskEvent[]} events
 */

/** @typedef {Task & Details} TaskDetail */
/** @typedef {{tasks: Task[], counts: Record<Status, number>}} TaskList */
/** @typedef {{moves: {verb: string, sources: Status[], target: Status}[], profiles: string[]}} Rules */
/** @typedef {{verb: string, target: Status, label: string}} Move */

export {};
