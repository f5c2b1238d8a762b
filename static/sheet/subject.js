// A question's subject in legible type, and whether its beginning has been on screen.
import { changeDetector, fill, h } from "../core/dom.js";
import { Sighting } from "./sighting.js";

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
  sighting = new Sighting();
  #changed = changeDetector();

  /** @param {string} text @param {string} fingerprint */
  show(text, fingerprint) {
    if (!this.#changed(text, text && fingerprint)) return;
    const lines = text ? text.split("\n").map(drawLine) : [];
    fill(this.element, lines);
    this.sighting.watch(lines[0]);
  }
}
