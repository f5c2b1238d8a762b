"""A stand-in for a coding agent, with the habits that make the real ones dangerous to type at.

It ignores keys just after a dialog opens, a stray Enter or space approves, and an Enter that arrives in the
same burst as text is lost. Run it as `python -m vigilo.demo.agent [--log FILE] [--fullscreen] [PROMPT]`.
"""

import argparse
import codecs
import json
import os
import re
import select
import shutil
import sys
import termios
import time
import tty
from pathlib import Path

from vigilo.demo import drawing, scenes
from vigilo.demo.scenes import DENY, OTHER, Dialog, Scene, Work

DEAF_SECONDS = 0.1
FRAME_SECONDS = 0.12
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
PAGE_KEYS = {"\x1b[5~": 1, "\x1b[6~": -1}
LONGEST_SHOWN_PASTE = 400
KEY = re.compile(r"\x1b\[200~.*?\x1b\[201~|\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)


class Agent:
    def __init__(self, log: Path | None) -> None:
        self.log = log
        self.output = list(drawing.BANNER)
        self.draft = ""  # as it will be submitted
        self.shown = ""  # as the input box shows it
        self.rest = ""  # the lines of the draft below the cursor's
        self.stash = ("", "")
        self.scrolled = 0  # rows up from the end
        self.queued: list[str] = []
        self.scene: Scene | None = None
        self.step: Work | Dialog | None = None
        self.turn_began = self.step_began = 0.0
        self.drawn = ""

    def record(self, event: str, **details: object) -> None:
        if self.log:
            with self.log.open("a") as file:
                print(json.dumps({"event": event, "time": time.time(), **details}), file=file)

    def submit(self, prompt: str, shown: str) -> None:
        self.record("prompt", text=prompt)
        self.output += ["", *drawing.wrapped("❯ ", shown, shutil.get_terminal_size().columns), ""]
        self.queued.append(prompt)
        if self.scene is None:
            self.advance()

    def advance(self, answer: str | None = None) -> None:
        """Play the scene up to its next stretch of work or dialog."""
        self.step = None
        while self.step is None and (self.scene or self.queued):
            if self.scene is None:
                self.scene, self.turn_began, answer = (
                    scenes.respond(self.queued.pop(0)),
                    time.monotonic(),
                    None,
                )
            try:
                step = next(self.scene) if answer is None else self.scene.send(answer)
            except StopIteration:
                self.scene = None
                continue
            answer = None
            if isinstance(step, str):
                self.output = [*self.output[-500:], step]
            elif isinstance(step, Dialog) or step.seconds:
                self.step, self.step_began = step, time.monotonic()
        if isinstance(self.step, Dialog):
            self.record("ask", subject=self.step.subject or self.step.question)

    def take(self, burst: str) -> None:
        self.record("input", text=burst)
        keys = KEY.findall(burst)
        for index, key in enumerate(keys):
            if key in PAGE_KEYS:
                self.scrolled = max(
                    self.scrolled + PAGE_KEYS[key] * (shutil.get_terminal_size().lines // 3), 0
                )
            elif isinstance(self.step, Dialog) and not self.draft:
                if time.monotonic() - self.step_began >= DEAF_SECONDS:
                    self.key_in_dialog(self.step, key)
            elif key != "\r" or index == 0:
                self.key_in_box(key)

    def key_in_box(self, key: str) -> None:
        if key == "\r" and self.draft:
            prompt, shown = self.draft + self.rest, self.shown + self.rest
            (self.draft, self.shown), self.rest, self.stash = self.stash, "", ("", "")
            self.submit(prompt, shown)
        elif key == "\x13":
            self.stash, self.draft, self.shown = (self.draft, self.shown), "", ""
        elif key == "\x1b[A" and "\n" in self.shown:
            above, _, line = self.draft.rpartition("\n")
            self.draft, self.shown, self.rest = above, above, f"\n{line}{self.rest}"
        elif key == "\x1b[C" and self.rest:
            line = "\n" + self.rest.split("\n")[1]
            self.draft, self.shown, self.rest = self.draft + line, self.shown + line, self.rest[len(line) :]
        elif key == "\x1b" and self.scene:
            self.record("interrupt")
            self.output.append("  ⎿  Interrupted · What should Claude do instead?")
            self.scene = self.step = None
        elif key == "\x04" or (key == "\x03" and not self.draft):
            raise SystemExit
        elif key in ("\x15", "\x03"):
            self.draft = self.shown = ""
        elif key == "\x7f":
            self.draft, self.shown = self.draft[:-1], self.shown[:-1]
        elif text := _text_of(key):
            self.draft += text
            lines = text.count("\n")
            self.shown += (
                f"[Pasted text #1 +{lines} lines]" if lines > 3 or len(text) > LONGEST_SHOWN_PASTE else text
            )

    def key_in_dialog(self, dialog: Dialog, key: str) -> None:
        rows = len(dialog.options) + dialog.multi
        in_field = dialog.options[dialog.selected : dialog.selected + 1] == [OTHER]
        if key[:1] == "\x1b" and key[-1] in "AB":
            dialog.selected = (dialog.selected + (1 if key[-1] == "B" else -1)) % rows
        elif key == "\x1b":
            self.answer(dialog, None, DENY)
        elif dialog.multi and key == "\x1b[C":
            dialog.selected = len(dialog.options)
        elif in_field and key != "\r":
            dialog.typed = "" if key == "\x15" else dialog.typed + _text_of(key)
        elif key in ("\r", " "):
            self.choose(dialog, dialog.selected)
        elif len(key) == 1 and key in "123456789"[: len(dialog.options)]:
            self.choose(dialog, int(key) - 1)

    def choose(self, dialog: Dialog, index: int) -> None:
        if dialog.multi and index == len(dialog.options):
            ticked = [dialog.options[each] for each in sorted(dialog.ticked)]
            self.answer(dialog, None, ", ".join(filter(None, [*ticked, dialog.typed.strip()])))
        elif dialog.multi:
            dialog.ticked ^= {index}
        elif dialog.options[index] != OTHER:
            self.answer(dialog, index + 1, dialog.options[index])
        elif dialog.typed:
            self.answer(dialog, index + 1, dialog.typed)
        else:
            dialog.selected = index

    def answer(self, dialog: Dialog, option: int | None, text: str) -> None:
        self.record("answer", subject=dialog.subject or dialog.question, option=option, text=text)
        self.advance(text)

    def draw(self) -> None:
        width, height = shutil.get_terminal_size()
        live: list[str] = []
        if isinstance(self.step, Dialog):
            rows, cursor = drawing.dialog_rows(self.step, width, has_keys=not self.draft)
            live, cursor = ["", *rows], cursor + 1
            if len(rows) > height:
                live.insert(-1, f" ↑ {len(rows) - height} more lines")
        if not live or self.draft:
            work = self.step if isinstance(self.step, Work) else None
            rows, cursor = drawing.input_rows(
                self.shown + self.rest, work, time.monotonic() - self.turn_began, width
            )
            live, cursor = live + rows, len(live) + cursor
        # The input box stays where it is, and a dialog scrolls with the output.
        moving, fixed = (self.output + live, []) if isinstance(self.step, Dialog) else (self.output, live)
        self.scrolled = min(self.scrolled, max(len(moving) + len(fixed) - height, 0))
        rows = [*moving[: len(moving) - self.scrolled], *fixed][-height:]
        cursor_row = len(rows) - len(live) + cursor + 1
        frame = "\x1b[H" + "\r\n".join(f"\x1b[2K{row}" for row in rows) + f"\x1b[{len(rows)};{width}H"
        frame += ("\r\n\x1b[J" if len(rows) < height else "") + f"\x1b[{cursor_row};3H"
        if frame != self.drawn:
            self.drawn = frame
            sys.stdout.write(frame)
            sys.stdout.flush()

    def run(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        burst = ""
        while True:
            self.draw()
            if select.select([sys.stdin], [], [], FRAME_SECONDS if isinstance(self.step, Work) else 0.5)[0]:
                if not (data := os.read(sys.stdin.fileno(), 1 << 16)):
                    return
                burst += decoder.decode(data)
                if burst.count(PASTE_START) == burst.count(PASTE_END):
                    self.take(burst)
                    burst = ""
            if isinstance(self.step, Work) and time.monotonic() - self.step_began >= self.step.seconds:
                self.advance()


def _text_of(key: str) -> str:
    if key.startswith(PASTE_START):
        return key[len(PASTE_START) : -len(PASTE_END)].replace("\r", "\n")
    return key if key.isprintable() else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?")
    parser.add_argument(
        "--log", type=Path, help="append what it receives and does to this file, as JSON lines"
    )
    parser.add_argument("--fullscreen", action="store_true", help="use the alternate screen")
    arguments = parser.parse_args()
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    settings = termios.tcgetattr(sys.stdin)
    tty.setraw(sys.stdin)
    if arguments.fullscreen:
        print("\x1b[?1049h", end="")
    # Title, no cursor, no wrapping, bracketed paste.
    print("\x1b]2;✳ Claude Code\x07\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[2J", end="")
    agent = Agent(arguments.log)
    try:
        if arguments.prompt:
            agent.submit(arguments.prompt, arguments.prompt)
        agent.run()
    except SystemExit as ending:
        if not ending.code:  # a crash leaves its screen behind
            print("\x1b]2;\x07\x1b[2J\x1b[H", end="")
        raise
    finally:
        print("\x1b[?25h\x1b[?7h\x1b[?2004l", end="\r\n\n\n", flush=True)
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, settings)


if __name__ == "__main__":
    main()
