// Types alone, for JSDoc: the browser never loads this file. docs/api.md says what the fields mean.

/** @typedef {"ask" | "wait" | "work" | "idle" | "dead"} State */
/** @typedef {number | string | null} Colour */
/** @typedef {string | [string, Colour, Colour, number]} Run */
/** @typedef {Run[]} Row */

/**
 * @typedef {object} Option
 * @property {number} n
 * @property {string} label
 * @property {string} [description]
 * @property {boolean} [takes_text]
 * @property {boolean} [needs_text]
 * @property {boolean} [alone]
 * @property {boolean} [lasting]
 * @property {boolean} [cut]
 * @property {boolean} [checked]
 */

/**
 * @typedef {object} Ask
 * @property {string} prompt
 * @property {string} context
 * @property {Option[]} options
 * @property {number | null} selected
 * @property {boolean} multi
 * @property {boolean} cut
 * @property {boolean} more
 * @property {string | null} blocked
 */

/**
 * @typedef {object} Card
 * @property {string} id
 * @property {string} name
 * @property {string | null} server
 * @property {string | null} repo
 * @property {string | null} client
 * @property {number} created
 * @property {string} command
 * @property {string | null} agent
 * @property {State} state
 * @property {number} since
 * @property {string | null} task
 * @property {Record<string, string>} signals
 * @property {Row[]} snapshot
 * @property {number} columns
 * @property {string} fingerprint
 * @property {Ask | null} ask
 * @property {boolean} unsure
 * @property {boolean} accepts_text
 * @property {boolean} multiline
 * @property {boolean} secret
 * @property {string | null} draft
 * @property {boolean} can_interrupt
 * @property {boolean} unseen
 * @property {boolean} unconfirmed
 * @property {number | null} unreachable
 * @property {number} enteredAt When the state began, in this device's epoch milliseconds.
 * @property {number | null} lostAt When its server last answered, likewise; null while it does.
 */

/** @typedef {{name: string, status: "starting" | "ok" | "no_server" | "unreachable", message: string}} Server */

/**
 * The body of a reply, without its fingerprint.
 * @typedef {object} Reply
 * @property {number} [option]
 * @property {number[]} [options]
 * @property {string} [text]
 * @property {"append" | "replace"} [draft]
 * @property {string} [key]
 * @property {number | null} [selected]
 * @property {number[]} [checked]
 */

/** @typedef {{text: string, title?: string, tone?: "plain" | "bad"}} Chip `title` spells out a terse text. */
/** @typedef {{label: string, run: () => unknown, danger?: boolean}} Action What `run` throws becomes a toast. */

/**
 * A card's reply box, as a tool sees it.
 * @typedef {object} ReplyBox
 * @property {Card} card As shown now.
 * @property {(text: string) => void} insert Puts text at the caret and keeps it as a draft. Sends nothing.
 */

/**
 * @typedef {object} ReplyTool
 * @property {string} label The button's accessible name.
 * @property {string} icon SVG path data on a 24 by 24 grid, stroked.
 * @property {(box: ReplyBox) => unknown} run Called within the tap, so that it may open a file picker.
 * @property {(files: File[], box: ReplyBox) => unknown} [onFiles] Files were pasted or dropped into the box.
 * @property {(card: Card) => boolean} [when] Whether to offer it. It is never offered at a secret prompt.
 */

/**
 * A lazily loaded module that fills a container. `render` may return a function, called when the view goes.
 * @typedef {{render: (container: HTMLElement) => Cleanup | Promise<Cleanup>}} View
 * @typedef {void | (() => void)} Cleanup
 */

/**
 * @typedef {object} SettingsSection
 * @property {string} title
 * @property {number} [order] Shortcuts are 10 and Devices 90; the default is 50.
 * @property {() => Promise<View>} load
 */

/** @typedef {{count: number, noun: string, open: () => unknown}} OtherNeeds */

/** @typedef {{label: string, badge?: HTMLElement, load: () => Promise<View>}} Tab While it shows, the keys are its own. */

/**
 * What terminal/terminal.js exports. `onClose` asks the app to leave the terminal; the app calls `close` once.
 * @typedef {{container: HTMLElement, card: Card, shortcuts: string[], onClose: () => void}} TerminalOptions
 * @typedef {{openTerminal: (options: TerminalOptions) => {close: () => void}}} TerminalModule
 */

export {};
