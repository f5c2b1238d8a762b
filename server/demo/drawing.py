"""The scripted agent's screen, laid out as Claude Code's so that the shipped signatures read it."""

import textwrap

from vigilo.demo.scenes import OTHER, Dialog, Work

GREY, BLUE, ORANGE, BOLD, PLAIN = "\x1b[38;5;246m", "\x1b[38;5;153m", "\x1b[38;5;174m", "\x1b[1m", "\x1b[0m"
DIM, INVERSE = "\x1b[2m", "\x1b[7m"
SPINNER = "·✢✳✶✻✽"
BANNER = [f"{ORANGE}✻{PLAIN} {BOLD}Scripted agent{PLAIN} {GREY}in the style of Claude Code{PLAIN}", ""]


def wrapped(lead: str, text: str, width: int) -> list[str]:
    # Half the width leaves room for a row of wide characters.
    room = width - len(lead) - 1 if text.isascii() else (width - len(lead)) // 2
    rows = [
        row for line in text.split("\n") for row in textwrap.wrap(line, room, drop_whitespace=False) or [""]
    ]
    return [(lead if index == 0 else " " * len(lead)) + row for index, row in enumerate(rows)]


def dialog_rows(dialog: Dialog, width: int, has_keys: bool = True) -> tuple[list[str], int]:
    """The rows, and the one that holds the cursor."""
    rows = [f"{BLUE}{'─' * width}{PLAIN}", f" {BOLD}{BLUE}{dialog.title}{PLAIN}"]
    dashes = f"{GREY}{'╌' * width}{PLAIN}"
    rows += [dashes, *wrapped(" ", dialog.subject, width), dashes] if dialog.subject else [""]
    rows.append(f" {dialog.question}")
    cursor = 0
    top = max(dialog.selected + 1 - dialog.in_view, 0)
    for index, label in list(enumerate(dialog.options))[top : top + dialog.in_view]:
        here = has_keys and index == dialog.selected
        box = ("[✔] " if index in dialog.ticked else "[ ] ") if dialog.multi else ""
        text = dialog.typed if label == OTHER and dialog.typed else label
        first, *rest = wrapped(f" {'❯' if here else ' '} {index + 1}. {box}", text, width)
        if here and label == OTHER:
            lead = first[: -len(text)]
            first = (
                f"{first}{INVERSE} " if dialog.typed else f"{lead}{INVERSE}{text[0]}{PLAIN}{DIM}{text[1:]}"
            )
        cursor = len(rows) if here else cursor
        rows += [f"{BLUE}{first}{PLAIN}" if here else first, *rest]
    if not has_keys:
        return [*rows, "", "  Send or clear your message to answer · ctrl+s to stash"], cursor
    if top + dialog.in_view < len(dialog.options) + dialog.multi:
        rows.append("   ↓")
    elif dialog.multi:
        cursor = len(rows) if dialog.selected == len(dialog.options) else cursor
        rows.append(f" {'❯' if dialog.selected == len(dialog.options) else ' '}    Submit")
    if dialog.options[dialog.selected : dialog.selected + 1] == [OTHER]:
        hint = "↑/↓ to navigate · enter to submit · ctrl+g to edit in Vim · esc to cancel"
    elif dialog.multi:
        hint = "↑/↓ to navigate · space to toggle · esc to cancel"
    elif dialog.subject:
        hint = "esc to cancel"
    else:
        hint = "↑/↓ to navigate · enter to select · esc to cancel"
    return [*rows, "", f" {GREY}{hint[: width - 2]}{PLAIN}"], cursor


def input_rows(draft: str, work: Work | None, elapsed: float, width: int) -> tuple[list[str], int]:
    """The rows, and the one that holds the cursor."""
    rows = [""]
    if work and work.verb:
        glyph = SPINNER[int(elapsed * 8) % len(SPINNER)]
        rows.append(
            f"{ORANGE}{glyph} {work.verb}…{GREY} ({elapsed:.0f}s · ↓ {int(elapsed * 47)} tokens){PLAIN}"
        )
        rows += [f"  {'⎿' if index == 0 else ' '}  {todo}" for index, todo in enumerate(work.todos)]
    rule = f"{GREY}{'─' * width}{PLAIN}"
    rows += [rule, *wrapped("❯\xa0", draft, width)]
    footer = "⏸ manual mode on · " + ("esc to interrupt" if work and not draft else "? for shortcuts")
    return [*rows, rule, f"  {GREY}{footer}{PLAIN}"], len(rows) - 1
