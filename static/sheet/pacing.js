// Spreads drawing over frames and the gaps between them, so that no update blocks a touch or a scroll.
/** @import { CardView } from "./card.js" */
import { cards } from "../core/store.js";

const [IN_FRAME_MS, BETWEEN_FRAMES_MS, COSTLY_MS] = [3, 6, 16];
/** Painting cannot be timed as it goes, so a turn also has an allowance, which follows what the last one cost. */
const [FEWEST_ROWS, MOST_ROWS] = [4, 60];
const FEWEST_CARDS = 2;
const ROWS_PER_CARD = 8;

/** @returns {Set<CardView>} */
const queue = () => new Set();
const [dueCards, dueScreens, awaitingLayout, laidOut] = [queue(), queue(), queue(), queue()];
let frame = 0;
let allowance = FEWEST_ROWS;

const askForFrame = () => (frame ||= requestAnimationFrame(inFrame));

/** @param {Iterable<CardView>} views @param {(view: CardView) => number} rank The highest goes first. */
const inTurn = (views, rank) => [...views].sort((a, b) => rank(b) - rank(a));

/** @param {CardView} view */
const isWaking = ({ near, element }) => near && element.classList.contains("resting");

/** A new question or state goes first, then what would show blank, then cards with buttons. @param {CardView} view */
function urgency(view) {
  const { card, open, panel, element } = view;
  const latest = cards.get(card.id);
  const isNews = latest?.state !== element.dataset.state || latest?.fingerprint !== card.fingerprint || open !== !!panel;
  return 8 * +isNews + 4 * +isWaking(view) + 2 * +open + +view.inSight;
}

/** Empty screens go first. The busy take turns, so that none waits for good. @param {CardView} view */
const screenUrgency = ({ screen, near, inSight }) => (screen.isFilled ? 1 : 2 * +near + +inSight);

/** @param {CardView[]} views @param {(view: CardView) => boolean} isLate Asked after each. */
function drawScreens(views, isLate) {
  let rows = allowance;
  for (const view of views) {
    rows -= view.screen.draw(view.card, rows);
    if (rows >= 0) dueScreens.delete(view);
    if (isLate(view) || rows <= 0) break;
  }
}

/** Whatever can move a button is drawn in the frame that shows it, where the move is noticed. */
function inFrame() {
  const began = performance.now();
  const isLate = () => performance.now() - began > IN_FRAME_MS;
  let left = FEWEST_CARDS + allowance / ROWS_PER_CARD;
  for (const view of inTurn(dueCards, urgency)) {
    if (view.open || view.near) left -= isWaking(view) && !view.open ? 0.5 : 1;
    draw(view);
    if (isLate() || left < 1) break;
  }
  drawScreens([...dueScreens].filter(({ panel }) => panel), isLate);
  for (const view of awaitingLayout) laidOut.add(view);
  awaitingLayout.clear();
  afterPaint.port2.postMessage(began);
  frame = dueCards.size + dueScreens.size && requestAnimationFrame(inFrame);
}

/** Tiles' screens are made and laid out here, which leaves the next frame only their painting. @param {number} frameBegan */
function betweenFrames(frameBegan) {
  const began = performance.now();
  // A resting card keeps the height that it had, so it rests only once that is known.
  for (const { element, near } of laidOut) if (!near) element.classList.add("resting");
  laidOut.clear();
  const tiles = [...dueScreens].filter(({ panel }) => !panel);
  drawScreens(inTurn(tiles, screenUrgency), ({ screen }) => {
    screen.layOut();
    return performance.now() - began > BETWEEN_FRAMES_MS;
  });
  const costly = Math.max(began - frameBegan, performance.now() - began) > COSTLY_MS;
  allowance = costly ? Math.max(allowance >> 1, FEWEST_ROWS) : Math.min(allowance + 2, MOST_ROWS);
}

// A message sent from a frame arrives after its layout and painting.
const afterPaint = new MessageChannel();
afterPaint.port1.onmessage = (/** @type {MessageEvent<number>} */ { data }) => betweenFrames(data);

/** Draws all but its screen at once. @param {CardView} view */
export function draw(view) {
  dueCards.delete(view);
  const card = cards.get(view.card.id);
  view.element.inert = !card;
  if (view.near || view.open || view.panel) view.element.classList.remove("resting");
  if (card) view.update(card);
  if (view.near) dueScreens.add(view);
  else rest(view);
  askForFrame();
}

/** @param {CardView} view */
export function drawSoon(view) {
  dueCards.add(view);
  askForFrame();
}

/** Leaves a card that is far from view out of layout and painting. @param {CardView} view */
export function rest(view) {
  // A tile is filled once wherever it is, so that a fast scroll finds something there.
  if (view.panel || view.screen.isFilled) dueScreens.delete(view);
  else dueScreens.add(view);
  laidOut.delete(view);
  awaitingLayout.add(view);
  askForFrame();
}
