// xterm.js draws the whole tmux window. This crops it to the pane, and scales and pans that.
/** @import { Layout } from "./connection.js" */
import { h } from "../core/dom.js";
import { ANSI, BACKGROUND, FOREGROUND } from "../core/palette.js";
import { stored } from "../core/storage.js";
import { Unicode11Addon } from "../vendor/addon-unicode11.mjs";
import { Terminal } from "../vendor/xterm.mjs";

const FONT = { tiniest: 3, legible: 7.5, smallestChosen: 8, panned: 10, largest: 28 };
// Agents keep hints and a status line under the cursor.
const ROWS_UNDER_CURSOR = 5;
const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];
const THEME = {
  background: BACKGROUND,
  foreground: FOREGROUND,
  cursor: FOREGROUND,
  cursorAccent: BACKGROUND,
  selectionBackground: `${ANSI[4]}59`,
  ...Object.fromEntries(
    COLOURS.flatMap((name, index) => [
      [name.toLowerCase(), ANSI[index]],
      [`bright${name}`, ANSI[index + 8]],
    ]),
  ),
};

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Screen {
  #window = h("div", { class: "terminal-window" });
  #pane = h("div", { class: "terminal-pane" }, this.#window);
  element = h("div", { class: "terminal-screen" }, this.#pane);
  /** @type {Layout | null} */
  layout = null;
  /** Whether the view keeps the cursor's row in sight. Panning by hand turns that off, and typing on. */
  following = true;
  cell = { width: 8, height: 16 };
  #preferredFont = Number(stored.get("terminal-font")) || (matchMedia("(pointer: coarse)").matches ? 12 : 14);
  /** The size chosen for a pane that keeps somebody else's shape. @type {number | null} */
  #zoom = null;
  /** @type {Map<string, {width: number, height: number}>} */
  #cells = new Map();
  #typedAt = -Infinity;

  // With no clipboard add-on, a program can neither read nor write the clipboard.
  xterm = new Terminal({
    allowProposedApi: true,
    cursorInactiveStyle: "block",
    drawBoldTextInBrightColors: false,
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--mono"),
    logLevel: "off",
    macOptionClickForcesSelection: true,
    scrollback: 0,
    theme: THEME,
  });

  /** Call once `element` is in the page. */
  open() {
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.unicode.activeVersion = "11";
    this.xterm.open(this.#window);
    this.xterm.onRender(() => this.#showCursor());
    this.arrange();
  }

  get fontSize() {
    return this.xterm.options.fontSize ?? this.#preferredFont;
  }

  /** How many cells fill this device's screen. */
  get wantedSize() {
    const { width, height } = this.#cellAt(this.#preferredFont);
    // Not clientWidth: a scroll bar would change the answer, and the answer the scroll bar.
    return {
      cols: clamp(Math.floor(this.element.offsetWidth / width), 2, 1000),
      rows: clamp(Math.floor(this.element.offsetHeight / height), 2, 500),
    };
  }

  /** @param {Layout} layout */
  setLayout(layout) {
    this.layout = layout;
    this.#pane.classList.toggle("borrowed", !layout.fitted);
    this.xterm.resize(layout.cols, layout.rows);
    this.arrange();
  }

  /** @param {number} size */
  setFontSize(size) {
    if (this.layout?.fitted) {
      this.#preferredFont = clamp(Math.round(size), FONT.smallestChosen, FONT.largest);
      stored.set("terminal-font", String(this.#preferredFont));
    } else this.#zoom = clamp(Math.round(size * 4) / 4, FONT.tiniest, FONT.largest);
    this.arrange();
  }

  arrange() {
    const size = this.layout && !this.layout.fitted ? (this.#zoom ?? this.#fontToFit(this.layout)) : this.#preferredFont;
    const { width, height } = (this.cell = this.#cellAt(size));
    this.xterm.options.fontSize = size;
    if (!this.layout) return;
    const { left, top, cols, rows } = this.layout.pane;
    this.#pane.style.cssText = `width: ${cols * width}px; height: ${rows * height}px`;
    this.#window.style.cssText = `left: ${-left * width}px; top: ${-top * height}px`;
    this.#showCursor();
  }

  typed() {
    this.following = true;
    this.#typedAt = performance.now();
    this.#showCursor();
  }

  /** The pane's cell nearest to a point of the page, counted from 1 in the window. @param {number} x @param {number} y */
  cellAt(x, y) {
    const corner = this.#pane.getBoundingClientRect();
    const { left, top, cols, rows } = this.layout?.pane ?? { left: 0, top: 0, cols: 1, rows: 1 };
    return {
      column: left + clamp(Math.ceil((x - corner.x) / this.cell.width), 1, cols),
      row: top + clamp(Math.ceil((y - corner.y) / this.cell.height), 1, rows),
    };
  }

  /** What the pane shows. */
  text() {
    if (!this.layout) return "";
    const { left, top, cols, rows } = this.layout.pane;
    const lines = Array.from({ length: rows }, (_, row) => this.xterm.buffer.active.getLine(top + row));
    const texts = lines.map(
      (line) => (line?.isWrapped ? "" : "\n") + (line?.translateToString(true, left, left + cols) ?? ""),
    );
    return texts.join("").replace(/^\n+/, "").split("\n").map((line) => line.trimEnd()).join("\n").trimEnd();
  }

  /** The size that shows the pane's whole width, or where that is illegible, one to pan at. @param {Layout} layout */
  #fontToFit({ pane }) {
    const widthPerPoint = this.#cellAt(this.#preferredFont).width / this.#preferredFont;
    const size = Math.floor((4 * (this.element.clientWidth - 1)) / pane.cols / widthPerPoint) / 4;
    return Math.min(size < FONT.legible ? FONT.panned : size, this.#preferredFont);
  }

  /** @param {number} size */
  #cellAt(size) {
    const key = `${size} ${devicePixelRatio}`;
    let cell = this.#cells.get(key);
    if (!cell) {
      const before = this.fontSize;
      this.xterm.options.fontSize = size;
      const { style } = /** @type {HTMLElement} */ (this.#window.querySelector(".xterm-screen"));
      cell = { width: parseFloat(style.width) / this.xterm.cols, height: parseFloat(style.height) / this.xterm.rows };
      this.xterm.options.fontSize = before;
      this.#cells.set(key, cell);
    }
    return cell;
  }

  #showCursor() {
    if (!this.layout || !this.following || this.layout.scrolled) return;
    const { element, cell } = this;
    const { cursorX, cursorY } = this.xterm.buffer.active;
    // tmux passes through the corner as it redraws, and parks there as it leaves.
    if (!cursorX && !cursorY) return;
    const y = (cursorY - this.layout.pane.top) * cell.height;
    const lowest = y + (1 + ROWS_UNDER_CURSOR) * cell.height - element.clientHeight;
    element.scrollTop = Math.min(y, Math.max(element.scrollTop, lowest));
    // Sideways it follows only the person's own typing, or output would swing the view about.
    if (performance.now() - this.#typedAt > 500) return;
    const x = (cursorX - this.layout.pane.left) * cell.width;
    if (x < element.scrollLeft) element.scrollLeft = x - element.clientWidth / 2;
    else element.scrollLeft = Math.max(element.scrollLeft, x + 2 * cell.width - element.clientWidth);
  }
}
