// Whether the person is touching or typing, during which the sheet holds still.
const AFTER_TOUCH_MS = 1000;
const AFTER_TYPING_MS = 5000;
// A touch whose end never arrives, or a draft left in a focused field, must not hide a new question for good.
const LONGEST_MS = 30_000;

let pressed = false;
let touchedAt = -Infinity;
let typedAt = -Infinity;

/** @param {string[]} types @param {(event: any) => void} listener */
function listen(types, listener) {
  for (const type of types) addEventListener(type, listener, { capture: true, passive: true });
}

// Pointer events end when a touch becomes a scroll; touch events last until the finger lifts.
listen(["pointerdown", "touchstart", "touchmove"], () => {
  pressed = true;
  touchedAt = performance.now();
});
listen(["pointerup", "touchend", "touchcancel", "dragend", "contextmenu", "visibilitychange"], (event) => {
  pressed = event.touches?.length > 0;
  touchedAt = performance.now();
});
listen(["wheel", "keydown"], () => (touchedAt = performance.now()));
listen(["input", "focusin"], () => (typedAt = performance.now()));

/** The reply field that has the focus, if any. */
export const focusedField = () =>
  /** @type {HTMLTextAreaElement | null} */ (document.querySelector(".reply .field:focus"));

export function isHandsOn() {
  if (document.hidden) return false;
  const field = focusedField();
  const now = performance.now();
  const typing = field !== null && now - typedAt < (field.value ? LONGEST_MS : AFTER_TYPING_MS);
  return typing || now - touchedAt < (pressed ? LONGEST_MS : AFTER_TOUCH_MS);
}
