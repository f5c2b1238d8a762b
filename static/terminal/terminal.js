// The real terminal: puts the screen, the connection and the controls together.
/** @import { TerminalOptions } from "../core/types.js" */
import { fill, h, iconButton } from "../core/dom.js";
import { loadStyles, toast } from "../core/overlays.js";
import { cards, cardsChanged } from "../core/store.js";
import { Compose } from "./compose.js";
import { Connection } from "./connection.js";
import { copy } from "./copy.js";
import { watchGestures } from "./gestures.js";
import { KeyRow } from "./keys.js";
import { sendLine, takesShortcuts } from "./lines.js";
import { Screen, clamp } from "./screen.js";
import { StatusView } from "./status.js";

const RESIZE_MS = 120;
const PASTE_BYTES = 256 * 1024;
const RESET = "\x1bc";
const SMALLER = "m3 18 4.5-11L12 18m-7.6-3.3h6.2M15.5 12h6";
const LARGER = "m2 19 5.5-14L13 19m-9.4-4h7.8M16 12h6m-3-3v6";
const COPY = "M9 9h11v11H9zM5 15H4V4h11v1";

await Promise.all(["../vendor/xterm.css", "terminal.css"].map((name) => loadStyles(new URL(name, import.meta.url))));

class TerminalView {
  #screen = new Screen();
  #element = h("div", { class: "terminal-view" });
  #fitButton = h("button", { type: "button", class: "terminal-fit", onclick: () => this.#fit(!this.#fitted) }, "Fit to my screen");
  #keys = new KeyRow(
    (key) => this.#type(key),
    () => this.#element.querySelector("textarea:focus") ?? this.#compose.field.focus(),
  );
  #resizes = new ResizeObserver(() => this.#resized());
  /** Those who wait to hear whether their paste arrived, in order. @type {((arrived: boolean) => void)[]} */
  #pastes = [];
  #insists = false;
  #resizeTimer = 0;
  #card;
  #compose;
  #connection;
  #status;
  #stopGlide;
  #stopFollowingCard;

  /** @param {TerminalOptions} options */
  constructor({ container, card, shortcuts, onClose }) {
    const screen = this.#screen;
    this.#card = card;
    this.#compose = new Compose(card, this.#keys, (text) => this.#sendLine(text));
    this.#status = new StatusView({
      leave: onClose,
      reconnect: () => this.#connection.connect(),
      fit: () => this.#fit(true),
      live: () => {
        this.#stopGlide();
        screen.following = true;
        this.#connection.say("live");
      },
    });
    this.#connection = new Connection(card.id, {
      hello: () => ({ ...screen.wantedSize, fit: this.#insists }),
      output: (bytes, drawn) => screen.xterm.write(bytes, drawn),
      message: (message) => this.#hear(message),
      changed: () => this.#connectionChanged(),
    });
    this.#build(shortcuts);
    container.append(this.#element);
    screen.open();
    this.#listenToKeyboard();
    this.#stopGlide = watchGestures(screen, {
      scroll: (lines, x, y) => this.#scroll(lines, x, y),
      setFontSize: (size) => this.#setFontSize(size),
    });
    this.#stopFollowingCard = cardsChanged.on(() => this.#compose.update((this.#card = cards.get(card.id) ?? this.#card)));
    this.#compose.update(card);
    this.#compose.fitHeight();
    this.#draw();
    this.#resizes.observe(screen.element);
    this.#connection.connect();
    if (matchMedia("(pointer: fine)").matches) screen.xterm.focus();
  }

  close() {
    this.#connection.close();
    this.#resizes.disconnect();
    clearTimeout(this.#resizeTimer);
    this.#keys.stop();
    this.#stopGlide();
    this.#stopFollowingCard();
    // Output that is still queued would otherwise be drawn on a disposed terminal.
    this.#screen.xterm.write("", () => this.#screen.xterm.dispose());
    this.#element.remove();
  }

  get #fitted() {
    return this.#screen.layout?.fitted ?? false;
  }

  /** @param {string[]} shortcuts */
  #build(shortcuts) {
    const screen = this.#screen;
    /** @param {string} label @param {(event: MouseEvent) => unknown} onclick @param {string} [look] */
    const pill = (label, onclick, look = "") => h("button", { type: "button", class: `shortcut ${look}`, onclick }, label);
    const tools = [
      this.#status.line,
      this.#fitButton,
      iconButton("Smaller text", SMALLER, () => this.#setFontSize(screen.fontSize - 1)),
      iconButton("Larger text", LARGER, () => this.#setFontSize(screen.fontSize + 1)),
      iconButton("Copy", COPY, () => copy(screen)),
    ];
    const pills = [
      pill("Ctrl+C", () => this.#type("\x03"), "interrupt"),
      ...shortcuts.map((text) => pill(text, (event) => this.#pickShortcut(text, event))),
    ];
    fill(
      this.#element,
      h("div", { class: "terminal-stage" }, screen.element, this.#status.notice),
      h("div", { class: "terminal-tools" }, tools),
      h("div", { class: "terminal-shortcuts", role: "group", "aria-label": "Shortcuts" }, pills),
      this.#keys.element,
      this.#compose.element,
    );
    // A press on a button would otherwise take the focus, and the soft keyboard with it.
    this.#element.onmousedown = (event) => {
      if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
    };
  }

  #listenToKeyboard() {
    const screen = this.#screen;
    screen.xterm.onData((data) => (data.length > 1 && data[0] === "\x1b" ? this.#connection.type(data) : this.#keys.press(data)));
    screen.xterm.onKey(() => screen.typed());
    screen.xterm.attachCustomKeyEventHandler((event) => {
      if (!event.ctrlKey || !event.shiftKey || event.code !== "KeyC") return true;
      event.preventDefault();
      if (event.type === "keydown") copy(screen);
      return false;
    });
    /** @param {ClipboardEvent} event */
    const onPaste = (event) => {
      event.preventDefault();
      event.stopPropagation();
      this.#paste(event.clipboardData?.getData("text/plain") ?? "", false);
    };
    screen.element.addEventListener("paste", onPaste, true);
  }

  /** @param {string} key */
  #type(key) {
    this.#stopGlide();
    this.#screen.typed();
    this.#connection.type(key);
  }

  /** @param {string} text @param {MouseEvent} event */
  #pickShortcut(text, event) {
    if (!takesShortcuts(this.#card)) this.#compose.add(text);
    else if (this.#compose.gate.admits(event)) this.#sendLine(text);
  }

  /** @param {string} text */
  async #sendLine(text) {
    if (this.#connection.status !== "live") {
      toast("Not sent: the terminal is not connected.");
      return false;
    }
    this.#screen.following = true;
    return sendLine(this.#card, text, { type: (key) => this.#type(key), paste: (...what) => this.#paste(...what) });
  }

  /** @param {string} text @param {boolean} enter */
  async #paste(text, enter) {
    if (new Blob([text]).size > PASTE_BYTES) {
      toast("That is over 256 KiB, too long to paste.");
      return false;
    }
    this.#stopGlide();
    this.#screen.following = true;
    this.#screen.element.scrollLeft = 0;
    /** @type {boolean} */
    const arrived = this.#connection.say("paste", { text, enter }) && (await new Promise((done) => this.#pastes.push(done)));
    if (!arrived) toast("That may not have arrived. Check the screen before you send it again.");
    return arrived;
  }

  /** @param {number} lines @param {number} x @param {number} y */
  #scroll(lines, x, y) {
    lines = clamp(lines, -100, 100);
    if (this.#screen.xterm.modes.mouseTrackingMode === "none") this.#connection.say("scroll", { lines });
    else {
      const { column, row } = this.#screen.cellAt(x, y);
      this.#connection.type(`\x1b[<${lines < 0 ? 64 : 65};${column};${row}M`.repeat(Math.ceil(Math.abs(lines) / 3)));
    }
  }

  /** @param {boolean} on */
  #fit(on) {
    if (this.#connection.say("fit", { on })) this.#insists = on;
  }

  /** @param {number} size */
  #setFontSize(size) {
    this.#screen.setFontSize(size);
    this.#resized();
  }

  #resized() {
    this.#screen.arrange();
    clearTimeout(this.#resizeTimer);
    this.#resizeTimer = setTimeout(() => this.#connection.say("resize", this.#screen.wantedSize), RESIZE_MS);
  }

  /** @param {any} message */
  #hear(message) {
    // A paste is the only message of ours that the server can refuse.
    if (message.type === "pasted" || message.type === "error") this.#pastes.shift()?.(message.ok ?? false);
    else if (message.type === "layout") {
      // It takes its turn behind the output that was drawn for the old layout.
      this.#screen.xterm.write("", () => {
        this.#screen.setLayout(message);
        this.#draw();
      });
    }
  }

  #connectionChanged() {
    const { status, ending } = this.#connection;
    const { layout, xterm } = this.#screen;
    // Where a pane has closed, tmux has already drawn its neighbour.
    const showsAnother = status === "ended" && ending?.reason === "gone" && layout && (layout.pane.cols < layout.cols || layout.pane.rows < layout.rows);
    if (status === "live" || showsAnother) xterm.write(RESET);
    if (status === "live") this.#resized();
    for (const done of this.#pastes.splice(0)) done(false);
    this.#draw();
  }

  #draw() {
    const { layout } = this.#screen;
    const { status } = this.#connection;
    this.#element.dataset.status = status === "live" && layout?.hidden ? "hidden" : status;
    this.#fitButton.hidden = status !== "live" || !layout?.shared;
    this.#fitButton.setAttribute("aria-pressed", String(this.#fitted));
    this.#status.draw(this.#connection, layout);
  }
}

/** @param {TerminalOptions} options */
export const openTerminal = (options) => new TerminalView(options);
