// Dragging a task: at once with a mouse, and after a long press with a finger, which otherwise scrolls.
/** @import { Lanes } from "./lanes.js" */
/** @import { Ticket } from "./ticket.js" */
/** @import { Move } from "./types.js" */
import { h, setText } from "../core/dom.js";
import { attempt } from "../core/overlays.js";
import { moveTo } from "./moves.js";
import { moveFromColumn } from "./ticket.js";

const LONG_PRESS_MS = 350;
const SLOP = 8;

/** Lifts a ticket, and marks the columns that can take it. @param {Lanes} lanes @param {Ticket} ticket */
function lift(lanes, { task, element }) {
  /** @type {Map<Element, Move>} */
  const targets = new Map();
  for (const lane of lanes.shown) {
    const move = lane.status !== task.status && moveTo(task, lane.status);
    if (move) targets.set(lane.element, move).set(lane.stop, move);
  }
  const outcome = h("b");
  const ghost = h("div", { class: "ghost", "aria-hidden": "true" }, h("span", null, task.title), outcome);
  const mark = (/** @type {boolean} */ on) => {
    element.classList.toggle("lifted", on);
    document.body.classList.toggle("dragging", on);
    for (const target of targets.keys()) target.classList.toggle("target", on);
  };
  const at = (/** @type {PointerEvent} */ { x, y }) => document.elementFromPoint(x, y)?.closest("[data-status]");
  /** @param {Element | null} [over] */
  const hover = (over) => {
    for (const target of targets.keys()) target.classList.toggle("over", target === over);
    setText(outcome, (over && targets.get(over)?.label) ?? "Drop on a marked column");
  };
  mark(true);
  document.body.append(ghost);
  return {
    /** @param {PointerEvent} event */
    follow(event) {
      const half = ghost.offsetWidth / 2;
      ghost.style.translate = `${Math.max(0, Math.min(event.x - half, innerWidth - 2 * half))}px ${event.y}px`;
      hover(at(event));
    },
    /** @param {PointerEvent} [event] Without one, nothing moves. */
    drop(event) {
      const move = event && targets.get(at(event) ?? ghost);
      hover();
      mark(false);
      ghost.remove();
      if (move) attempt(() => moveFromColumn(task, move));
    },
  };
}

/** Returns a test of whether a task is pressed or carried, during which the columns must hold still. @param {Lanes} lanes */
export function enableDragging(lanes) {
  const { element } = lanes;
  let pressed = false;
  /** The last press lifted a task, so it is no tap and no scroll. */
  let lifted = false;

  element.onpointerdown = (down) => {
    const ticket = lanes.ticketAt(down.target);
    if (pressed) return;
    lifted = false;
    if (!ticket || down.button !== 0 || !down.isPrimary) return;
    const byMouse = down.pointerType === "mouse";
    const listening = new AbortController();
    /** @type {ReturnType<typeof lift> | undefined} */
    let carried;
    let moved = false;
    const pickUp = () => {
      lifted = true;
      carried = lift(lanes, ticket);
      carried.follow(down);
      if (!byMouse && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(8);
    };
    const timer = byMouse ? 0 : setTimeout(pickUp, LONG_PRESS_MS);
    /** @param {PointerEvent} [up] */
    const end = (up) => {
      clearTimeout(timer);
      listening.abort();
      pressed = false;
      carried?.drop(up);
      if (carried && up && !moved) ticket.showMenu();
    };
    /** @param {string} type @param {(event: PointerEvent) => unknown} listener */
    const on = (type, listener) =>
      addEventListener(type, (/** @type {any} */ event) => event.pointerId === down.pointerId && listener(event), listening);
    pressed = true;
    on("pointermove", (event) => {
      moved ||= Math.hypot(event.x - down.x, event.y - down.y) > SLOP;
      if (moved && !carried) (byMouse ? pickUp : end)();
      carried?.follow(event);
    });
    on("pointerup", end);
    on("pointercancel", () => end());
    addEventListener("blur", () => end(), listening);
    addEventListener("keydown", ({ key }) => key === "Escape" && end(), listening);
  };

  // A browser honours this only from a listener that was there before the touch began.
  for (const type of ["touchmove", "touchend"]) {
    element.addEventListener(type, (event) => lifted && event.cancelable && event.preventDefault(), { passive: false });
  }
  element.addEventListener("click", (event) => lifted && event.detail > 0 && event.stopPropagation(), true);
  element.oncontextmenu = (event) => {
    const ticket = lanes.ticketAt(event.target);
    if (ticket) event.preventDefault();
    if (!pressed) ticket?.showMenu();
  };
  return () => pressed;
}
