// A question's subject in legible type, and whether its beginning has been on screen.
import { changeDetector, fill, h } from "../core/dom.js";

// A line's indent, and in a diff, its number and sign.
const MARGIN = /^ *(?:\d+ +([+-]) *)?/;
const DEEPEST_HANG = 12;

/** @param {string} line */
function drawLine(line) {
  const [margin, sign] = MARGIN.exec(line) ?? [""];
  return h("span", { "data-sign": sign, style: `--hang:${Math.min(margin.length + 2, DEEPEST_HANG)}ch` }, `${line}\n`);
}

export class Subject {
  element = h("pre", { class: "subject" });
  /** A long subject can change above the top of the page, while the options below it look as they did. */
  wasSeen = true;
  #changed = changeDetector();
  /** @type {IntersectionObserver | undefined} */
  #sight;

  /** @param {string} text @param {string} fingerprint */
  show(text, fingerprint) {
    if (!this.#changed(text, text && fingerprint)) return;
    const lines = text ? text.split("\n").map(drawLine) : [];
    fill(this.element, lines);
    this.#sight?.disconnect();
    this.wasSeen = !text;
    if (!text) return;
    // The margin is the header, which covers the top of the page.
    this.#sight = new IntersectionObserver((seen) => (this.wasSeen ||= seen.some((each) => each.isIntersecting)), {
      rootMargin: "-52px 0px 0px",
    });
    this.#sight.observe(lines[0]);
  }
}
