// The tapped screen grows into the terminal, and shrinks back on Back.
/** @import { TerminalModule } from "../core/types.js" */
/** @import { CardView } from "../sheet/card.js" */
import { ICONS, fill, h, iconButton, setText } from "../core/dom.js";
import { loadStyles } from "../core/overlays.js";
import { cards, cardsChanged } from "../core/store.js";
import { shortcuts } from "../sheet/reply-box.js";
import { bySheetOrder, statusOf } from "../sheet/status.js";

const TERMINAL = new URL("../terminal/terminal.js", import.meta.url).href;

await loadStyles(new URL("views.css", import.meta.url));

/** @param {HTMLElement} overlay @param {HTMLElement} screen @param {"normal" | "reverse"} direction */
async function grow(overlay, screen, direction) {
  const small = screen.getBoundingClientRect();
  if (!small.width || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const large = overlay.getBoundingClientRect();
  const scale = small.width / large.width;
  const from = {
    transform: `translate(${small.x - large.x}px, ${small.y - large.y}px) scale(${scale})`,
    height: `${small.height / scale}px`,
    borderRadius: `${10 / scale}px`,
  };
  const frames = [from, { transform: "none", height: `${large.height}px`, borderRadius: "0" }];
  if (direction === "reverse") frames.reverse();
  await overlay.animate(frames, { duration: 260, easing: "cubic-bezier(0.2, 0.8, 0.2, 1)" }).finished;
}

/** The bar above the terminal, which follows the card's state, and tells of questions elsewhere. @param {CardView} view @param {() => void} leave */
function titleBar({ card }, leave) {
  const label = h("span", { class: "label" });
  const askers = () => [...cards.values()].filter(({ id, ask }) => ask && id !== card.id).sort(bySheetOrder);
  const elsewhere = h("button", { class: "summary" });
  elsewhere.onclick = () => {
    const [{ id }] = askers();
    document.querySelector(".zoom")?.addEventListener("close", () => location.replace(`#card=${id}`));
    leave();
  };
  const element = h(
    "div",
    { class: "zoom-bar" },
    iconButton("Back", ICONS.back, leave),
    h("span", { class: "light" }),
    h("h2", { class: "name" }, card.name),
    label,
    h("span", { class: "zoom-hint" }, "Ctrl+. goes back"),
    elsewhere,
  );
  const draw = () => {
    const now = cards.get(card.id);
    const [look, word] = now ? statusOf(now) : ["dead", "Gone"];
    element.dataset.look = look;
    setText(label, word);
    const others = askers();
    elsewhere.hidden = others.length === 0;
    setText(elsewhere, others.length === 1 ? `${others[0].name} asks` : `${others.length} others ask`);
  };
  draw();
  return { element, stop: cardsChanged.on(draw) };
}

/** @param {CardView} view */
export async function zoomInto(view) {
  if (document.querySelector(".zoom")) return;
  /** @type {Promise<TerminalModule>} */
  const loading = import(TERMINAL);
  /** @type {{close: () => void} | undefined} */
  let terminal;
  let leaving = false;
  const leave = () => {
    if (!leaving) history.back();
    leaving = true;
  };
  const bar = titleBar(view, leave);
  const standIn = view.frame.cloneNode(true);
  const container = h("div", { class: "zoom-body", tabindex: -1, autofocus: true }, h("div", { inert: true }, standIn));
  const overlay = h("dialog", { class: "zoom", "aria-label": `Terminal of ${view.card.name}` }, bar.element, container);

  const shrink = async () => {
    leaving = true;
    bar.stop();
    terminal?.close();
    fill(container, h("div", { inert: true }, view.frame.cloneNode(true)));
    if (overlay.open) await grow(overlay, view.frame, "reverse");
    overlay.close();
    overlay.remove();
  };
  overlay.addEventListener(
    "keydown",
    (event) => {
      if (!event.ctrlKey || event.key !== ".") return;
      event.stopPropagation();
      leave();
    },
    true,
  );
  // Escape belongs to the pane. Android's Back still arrives, as a request to close.
  overlay.onkeydown = (event) => void (event.key === "Escape" && event.preventDefault());
  overlay.oncancel = (event) => {
    event.preventDefault();
    leave();
  };
  overlay.onclose = leave;
  history.pushState({ zoomed: true }, "");
  addEventListener("popstate", shrink, { once: true });
  document.body.append(overlay);
  overlay.showModal();

  try {
    // The terminal measures its container, so it waits for the full size.
    const [{ openTerminal }] = await Promise.all([loading, grow(overlay, view.frame, "normal")]);
    if (leaving) return;
    fill(container);
    terminal = openTerminal({ container, card: view.card, shortcuts: shortcuts(), onClose: leave });
  } catch {
    const reload = h("button", { class: "button primary", onclick: () => location.reload() }, "Reload");
    fill(container, h("div", { class: "empty" }, h("p", null, "The terminal did not load. Check your connection."), reload));
  }
}
