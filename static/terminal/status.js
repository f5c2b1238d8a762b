// What the terminal says about itself: a line beside its tools, and a notice over the screen when keys go nowhere.
/** @import { Connection, Layout } from "./connection.js" */
import { button, changeDetector, fill, h, setText } from "../core/dom.js";

const FINAL = ["gone", "no_card", "dead"];

/** @typedef {{leave: () => void, reconnect: () => void, fit: () => void, live: () => void}} Remedies */

export class StatusView {
  line = h("span", { class: "terminal-status" });
  notice = h("div", { class: "terminal-notice", role: "status" });
  #changed = changeDetector();
  #remedies;

  /** @param {Remedies} remedies */
  constructor(remedies) {
    this.#remedies = remedies;
  }

  /** @param {Connection} connection @param {Layout | null} layout */
  draw({ status, ending }, layout) {
    const size = layout && `${layout.pane.cols}×${layout.pane.rows}`;
    const words = { connecting: "Connecting…", reconnecting: "Offline", ended: "Ended" };
    setText(this.line, status !== "live" ? words[status] : layout?.shared ? `${size} · shared` : (size ?? ""));
    if (!this.#changed(status, ending, layout?.hidden, layout?.scrolled)) return;

    const { leave, reconnect, fit, live } = this.#remedies;
    /** @param {string} text @param {HTMLElement} [remedy] */
    const say = (text, remedy) => fill(this.notice, h("div", null, h("span", null, text), remedy));
    if (status === "ended" && ending) {
      say(ending.message, FINAL.includes(ending.reason) ? button("Close", leave) : button("Reconnect", reconnect));
    } else if (status === "reconnecting") say("Reconnecting… Keys are not sent meanwhile.");
    else if (layout?.hidden) say("Another pane is zoomed over this one.", button("Show this one", fit));
    else fill(this.notice, layout?.scrolled && button("Back to live", live));
  }
}
