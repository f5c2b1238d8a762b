// Swipes, pinches and the wheel. xterm.js handles no touches, and the history is in tmux, not here.
/** @import { Screen } from "./screen.js" */

const SLOP_PX = 8;
const GLIDE_DECAY_PER_MS = 0.996;
const SLOWEST_GLIDE_PX_PER_MS = 0.08;

/**
 * @param {Screen} screen
 * @param {{scroll: (lines: number, x: number, y: number) => void, setFontSize: (size: number) => void}} actions
 * @returns {() => void} Stops a glide.
 */
export function watchGestures(screen, { scroll, setFontSize }) {
  const { element } = screen;
  /** @type {Map<number, {x: number, y: number}>} */
  const fingers = new Map();
  /** @type {{distance: number, size: number} | null} */
  let pinch = null;
  /** @type {"x" | "y" | null} */
  let axis = null;
  let at = { x: 0, y: 0, time: 0 };
  let speed = 0;
  let glide = 0;
  let unspent = 0;
  const stop = () => cancelAnimationFrame(glide);

  /** Pans as far as the pane allows, and spends the rest on history. @param {number} distance */
  function moveDown(distance) {
    const room = distance < 0 ? element.scrollTop : element.scrollHeight - element.clientHeight - element.scrollTop;
    const backToLiveFirst = distance > 0 && screen.layout?.scrolled;
    if (room >= 1 && !backToLiveFirst) {
      screen.following = false;
      element.scrollTop += distance;
      return;
    }
    unspent += distance;
    const lines = Math.trunc(unspent / screen.cell.height);
    unspent -= lines * screen.cell.height;
    if (lines) scroll(lines, at.x, at.y);
  }

  /** @param {number} distance */
  const move = (distance) => (axis === "x" ? void (element.scrollLeft += distance) : moveDown(distance));

  /** @param {number} since */
  function keepGliding(since) {
    glide = requestAnimationFrame((now) => {
      const elapsed = Math.max(0, now - since);
      speed *= GLIDE_DECAY_PER_MS ** elapsed;
      if (Math.abs(speed) < SLOWEST_GLIDE_PX_PER_MS) return;
      move(speed * elapsed);
      keepGliding(now);
    });
  }

  function spread() {
    const [one, other] = fingers.values();
    return Math.hypot(one.x - other.x, one.y - other.y) || 1;
  }

  element.addEventListener("pointerdown", ({ pointerType, pointerId, clientX: x, clientY: y, timeStamp }) => {
    stop();
    if (pointerType !== "touch") return;
    fingers.set(pointerId, { x, y });
    pinch = fingers.size > 1 ? { distance: spread(), size: screen.fontSize } : null;
    axis = null;
    at = { x, y, time: timeStamp };
    speed = unspent = 0;
  });

  element.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y, timeStamp }) => {
    if (!fingers.has(pointerId)) return;
    fingers.set(pointerId, { x, y });
    if (pinch) {
      if (fingers.size > 1) setFontSize((pinch.size * spread()) / pinch.distance);
      return;
    }
    const moved = { x: at.x - x, y: at.y - y };
    if (!axis && Math.hypot(moved.x, moved.y) < SLOP_PX) return;
    axis ??= Math.abs(moved.x) > Math.abs(moved.y) ? "x" : "y";
    speed = 0.4 * speed + (0.6 * moved[axis]) / Math.max(4, timeStamp - at.time);
    at = { x, y, time: timeStamp };
    move(moved[axis]);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    element.addEventListener(type, ({ pointerId, timeStamp }) => {
      if (fingers.delete(pointerId) && axis && !pinch && timeStamp - at.time < 80) keepGliding(performance.now());
    });
  }

  /** @param {WheelEvent} event */
  function onWheel(event) {
    event.stopPropagation();
    if (event.ctrlKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    at = { x: event.clientX, y: event.clientY, time: event.timeStamp };
    moveDown(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : screen.cell.height));
  }
  element.addEventListener("wheel", onWheel, { capture: true, passive: false });
  return stop;
}
