// Draws a snapshot as text nodes on a grid of cells.
/** @import { Card, Row, Run } from "../core/types.js" */
import { arrangeChildren, h } from "../core/dom.js";
import { BACKGROUND, FOREGROUND, cssColour } from "../core/palette.js";

const [BOLD, DIM, ITALIC, UNDERLINE, INVERSE, STRIKE, WIDE] = [1, 2, 4, 8, 16, 32, 64];
const PREVIEW_ROWS = 14;
/** More than this across a phone is too small to read. */
const LEGIBLE_COLUMNS = 56;
const WORDS = /[\p{L}\p{N}]/u;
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

/**
 * A box of so many cells. A transform is costly to paint, so only lines and blocks, which must join, get one.
 * @param {string} text @param {number} cells @param {string} [style]
 */
const boxed = (text, cells, style = "") => h("i", { style: `width:${cells}ch;${style}` }, text);

/** Boxes in the characters that the font would draw off the grid. @param {string} text */
function narrowCells(text) {
  const parts = [];
  let from = 0;
  for (const { 0: found, 2: glyph, index } of text.matchAll(SPECIAL)) {
    const scale = 1 / drawnWidth(glyph ?? found);
    if (Math.abs(scale - 1) < 0.005) continue;
    const box = glyph && found.length > 1 ? boxed(found, found.length, `scale:${scale} 1`) : boxed(found, 1);
    parts.push(text.slice(from, index), box);
    from = index + found.length;
  }
  return [...parts, text.slice(from)];
}

/** @param {string} text */
function wideCells(text) {
  const characters = [...graphemes.segment(text)].map(({ segment }) => segment);
  const width = drawnWidth(characters[0]);
  // Ideographs share one width, so spacing lines them up. Emoji are bitmaps, whose width depends on the size.
  if (/\p{Emoji}|\p{M}/u.test(text) || characters.some((each) => drawnWidth(each) !== width)) {
    return characters.map((each) => boxed(each, 2));
  }
  return [h("span", { style: `letter-spacing:${2 - width}ch` }, text)];
}

/** @param {Run} run */
function drawRun(run) {
  if (typeof run === "string") return narrowCells(run);
  const [text, foreground, background, bits] = run;
  const cells = bits & WIDE ? wideCells(text) : narrowCells(text);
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

/** @param {Row} row */
export const textOf = (row) => row.map((run) => (typeof run === "string" ? run : run[0])).join("").trim();

/** @param {Row} row */
const drawRow = (row) => h("div", { class: WORDS.test(textOf(row)) && "words" }, row.flatMap(drawRun));

/** How many cells a row's text reaches across. @param {Row | undefined} row */
const reach = (row = []) =>
  row
    .map((run) => (typeof run === "string" ? run : run[0].repeat(run[3] & WIDE ? 2 : 1)))
    .join("")
    .trimEnd().length;

/** The last rows, with each gap closed up to one blank row. @param {Row[]} snapshot */
const preview = (snapshot) => snapshot.filter((row, y) => reach(row) || reach(snapshot[y - 1])).slice(-PREVIEW_ROWS);

export class Screen {
  element = h("div", { class: "rows", "aria-hidden": "true" });
  /** The feed keeps an unchanged row's identity, so its element can be kept too. @type {Map<Row, HTMLElement>} */
  #drawn = new Map();
  /** @type {Row[] | undefined} */
  #snapshot;
  #whole = false;
  /** Every row has been drawn at least once. */
  isFilled = false;

  /**
   * Sizes an open card's type to what the screen holds, or while output runs, to the pane. What waits for a
   * reply has to be read, so it wraps rather than shrinks.
   * @param {Card} card
   * @param {boolean} whole Every row, rather than a preview.
   */
  fit({ snapshot, columns, state }, whole) {
    if (whole !== this.#whole) this.#snapshot = undefined;
    this.#whole = whole;
    const rows = whole ? snapshot : state === "work" ? null : preview(snapshot);
    this.element.classList.toggle("whole", whole);
    const across = rows && !whole ? Math.max(1, ...rows.map(reach)) : columns;
    this.element.classList.toggle("wrapped", !whole && state === "wait" && across > LEGIBLE_COLUMNS);
    this.element.style.setProperty("--columns", `${across}`);
    this.element.style.setProperty("--rows", `${rows?.length || PREVIEW_ROWS}`);
  }

  /** Lays its rows out now, even in a resting card, rather than in the frame that shows them. */
  layOut() {
    this.element.firstElementChild?.getBoundingClientRect();
  }

  /**
   * Draws as many new rows as it is allowed, and returns how many it needed.
   * @param {Card} card
   * @param {number} allowed
   */
  draw({ snapshot }, allowed) {
    if (snapshot === this.#snapshot || this.element.hidden) return 0;
    const reusable = this.#drawn;
    this.#drawn = new Map();
    let needed = 0;
    const lines = (this.#whole ? snapshot : preview(snapshot)).map((row) => {
      const line = reusable.get(row) ?? (needed++ < allowed && drawRow(row));
      reusable.delete(row);
      if (line) this.#drawn.set(row, line);
      return line;
    });
    // A row that has to wait keeps what stood there, so that a slow redraw does not flicker.
    const standIn = (/** @type {number} */ y) => {
      const old = /** @type {HTMLElement} */ (this.element.children[y]);
      return old && !lines.includes(old) ? old : h("div");
    };
    arrangeChildren(this.element, lines.map((line, y) => line || standIn(y)));
    this.#snapshot = needed > allowed ? undefined : snapshot;
    this.isFilled ||= needed <= allowed;
    return Math.max(needed, 1);
  }
}
