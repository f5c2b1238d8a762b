// Draws a snapshot as text nodes on a grid of cells.
/** @import { Card, Row, Run } from "../core/types.js" */
import { arrangeChildren, h } from "../core/dom.js";
import { BACKGROUND, FOREGROUND, cssColour } from "../core/palette.js";

const [BOLD, DIM, ITALIC, UNDERLINE, INVERSE, STRIKE, WIDE] = [1, 2, 4, 8, 16, 32, 64];
const PREVIEW_ROWS = 14;
// A stretch of one box, block or braille glyph; or any other character that may come from a fallback font.
const SPECIAL = /(([\u2500-\u259f\u2800-\u28ff])\2*)|\P{M}\p{M}+|[^ -~]/gu;

const graphemes = new Intl.Segmenter();
const ruler = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));
ruler.font = `100px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
const cellWidth = ruler.measureText("0").width;
/** @type {Map<string, number>} */
const widths = new Map();

/** How many cells the font really gives a character. @param {string} character */
function drawnWidth(character) {
  if (!widths.has(character)) widths.set(character, ruler.measureText(character).width / cellWidth);
  return widths.get(character) ?? 1;
}

/** @param {string} text @param {number} cells @param {number} scale */
const fitted = (text, cells, scale) => h("i", { style: `width:${cells}ch;scale:${scale} 1` }, text);

/** Boxes in the characters that the font would draw off the grid. @param {string} text */
function narrowCells(text) {
  const parts = [];
  let from = 0;
  for (const { 0: found, 2: glyph, index } of text.matchAll(SPECIAL)) {
    const scale = 1 / drawnWidth(glyph ?? found);
    if (Math.abs(scale - 1) < 0.005) continue;
    parts.push(text.slice(from, index), glyph ? fitted(found, found.length, scale) : fitted(found, 1, Math.min(scale * 1.3, 1)));
    from = index + found.length;
  }
  return [...parts, text.slice(from)];
}

/** @param {Run} run */
function drawRun(run) {
  if (typeof run === "string") return narrowCells(run);
  const [text, foreground, background, bits] = run;
  const cells = bits & WIDE ? [...graphemes.segment(text)].map(({ segment }) => fitted(segment, 2, 1)) : narrowCells(text);
  const span = h("span", null, cells);
  let ink = foreground === null ? FOREGROUND : cssColour(foreground);
  let paper = background === null ? "" : cssColour(background);
  if (bits & INVERSE) [ink, paper] = [paper || BACKGROUND, ink];
  span.style.color = bits & DIM ? `color-mix(in srgb, ${ink} 62%, transparent)` : ink;
  if (paper) span.style.backgroundColor = paper;
  if (bits & BOLD) span.style.fontWeight = "bold";
  if (bits & ITALIC) span.style.fontStyle = "italic";
  if (bits & (UNDERLINE | STRIKE)) {
    span.style.textDecoration = `${bits & UNDERLINE ? "underline" : ""} ${bits & STRIKE ? "line-through" : ""}`;
  }
  return span;
}

/** @param {Row | undefined} row */
const isBlank = (row = []) => row.every((run) => !(typeof run === "string" ? run : run[0]).trim());

/** The last rows, with each gap closed up to one blank row. @param {Row[]} snapshot */
const preview = (snapshot) => snapshot.filter((row, y) => !isBlank(row) || !isBlank(snapshot[y - 1])).slice(-PREVIEW_ROWS);

export class Screen {
  element = h("div", { class: "rows", "aria-hidden": "true" });
  /** The feed keeps an unchanged row's identity, so its element can be kept too. @type {Map<Row, HTMLElement>} */
  #drawn = new Map();
  /** @type {Row[] | undefined} */
  #snapshot;
  #whole = false;

  /** Sets the height alone, which costs nothing to keep right out of view. @param {Card} card @param {boolean} whole */
  fit({ snapshot, columns }, whole) {
    if (whole !== this.#whole) this.#snapshot = undefined;
    this.#whole = whole;
    this.element.style.setProperty("--columns", `${columns}`);
    this.element.style.setProperty("--rows", `${whole ? snapshot.length : PREVIEW_ROWS}`);
  }

  /** @param {Card} card */
  draw({ snapshot }) {
    if (snapshot === this.#snapshot) return;
    this.#snapshot = snapshot;
    const reusable = this.#drawn;
    this.#drawn = new Map();
    const lines = (this.#whole ? snapshot : preview(snapshot)).map((row) => {
      const line = reusable.get(row) ?? h("div", null, row.flatMap(drawRun));
      reusable.delete(row);
      this.#drawn.set(row, line);
      return line;
    });
    arrangeChildren(this.element, lines);
  }
}
