// Spreads drawing over frames, so that no update blocks a touch or a scroll.
/** @import { CardView } from "./card.js" */
import { cards } from "../core/store.js";

const SCRIPT_MS = 3;
const COSTLY_FRAME_MS = 18;
const [FEWEST_ROWS, MOST_ROWS] = [4, 60];

/** @type {Set<CardView>} */
const dueCards = new Set();
/** @type {Set<CardView>} */
const dueScreens = new Set();
let frame = 0;
let rowsPerFrame = FEWEST_ROWS;

// Laying out and painting rows cost more than making them. A message sent from a frame arrives after both.
const afterPaint = new MessageChannel();
afterPaint.port1.onmessage = (/** @type {MessageEvent<number>} */ { data: began }) => {
  const costly = performance.now() - began > COSTLY_FRAME_MS;
  rowsPerFrame = costly ? Math.max(rowsPerFrame >> 2, FEWEST_ROWS) : Math.min(rowsPerFrame + 2, MOST_ROWS);
};

/** Those with buttons on them go first. @param {Set<CardView>} due */
const inTurn = (due) => [...due].sort((a, b) => +b.open - +a.open);

function drawSome() {
  const began = performance.now();
  const isLate = () => performance.now() - began > SCRIPT_MS;
  for (const view of inTurn(dueCards)) {
    draw(view);
    if (isLate()) break;
  }
  let rows = rowsPerFrame;
  for (const view of inTurn(dueScreens)) {
    if (view.near) rows -= view.screen.draw(view.card, rows);
    if (rows >= 0) dueScreens.delete(view);
    if (rows <= 0 || isLate()) break;
  }
  afterPaint.port2.postMessage(began);
  frame = dueCards.size + dueScreens.size && requestAnimationFrame(drawSome);
}

/** Draws all but its screen at once. @param {CardView} view */
export function draw(view) {
  dueCards.delete(view);
  const card = cards.get(view.card.id);
  view.element.inert = !card;
  if (card) view.update(card);
  if (view.near) dueScreens.add(view);
  frame ||= requestAnimationFrame(drawSome);
}

/** @param {CardView} view */
export function drawSoon(view) {
  dueCards.add(view);
  frame ||= requestAnimationFrame(drawSome);
}
