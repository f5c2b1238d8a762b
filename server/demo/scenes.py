"""What the scripted agent does for each prompt."""

import itertools
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

DENY = "No, and tell Claude what to do differently (esc)"
OTHER = "Type something else"


@dataclass
class Dialog:
    title: str
    subject: str
    question: str
    options: list[str]
    multi: bool = False
    in_view: int = 9  # options
    selected: int = 0
    ticked: set[int] = field(default_factory=set)
    typed: str = ""


@dataclass
class Work:
    seconds: float
    verb: str | None = "Working"  # None: output streams with no spinner
    todos: tuple[str, ...] = ()


# A scene yields a line of output, a stretch of work or a dialog, and is sent the answer to each dialog.
Scene = Generator[str | Work | Dialog, str, None]


def approval(command: str) -> Dialog:
    options = ["Yes", f"Yes, and don't ask again for: {command.split()[0]} *", DENY]
    return Dialog("Bash command", command, "Do you want to proceed?", options)


def run(*commands: str, pause: float = 0.0) -> Scene:
    for command in commands:
        yield f"● Bash({command})"
        if (yield approval(command)) == DENY:
            yield "  ⎿  Interrupted · What should Claude do instead?"
            return
        yield "  ⎿  \x1b[32mok\x1b[0m"
        yield Work(pause)
    yield Work(0.6)
    yield "● Both went through." if len(commands) == 2 else "● That went through."


def pick(question: str, options: list[str], *, multi: bool, in_view: int = 9) -> Scene:
    answer = yield Dialog("Ask · Setup", "", question, options, multi, in_view)
    yield Work(0.6)
    yield f"● Going with {answer}."


def _files() -> Iterator[str]:
    return itertools.cycle(("orders", "invoices", "customers", "refunds", "coupons", "ledger", "payouts"))


def _tables() -> list[str]:
    return [f"{name}_{year}" for year, name in zip(range(1900, 2050), _files(), strict=False)]


def keep_working() -> Scene:
    steps = ("Read the indexer", "Batch the writes", "Add tests", "Update the README")
    for index, name in enumerate(_files()):
        yield f"● \x1b[1mUpdate\x1b[0m(src/{name}.py)"
        yield f"  ⎿  \x1b[32m+{index % 7 + 3}\x1b[0m \x1b[31m-{index % 3 + 1}\x1b[0m"
        doing = index // 4 % len(steps)
        marks = ("✔" if number < doing else "◼" if number == doing else "◻" for number in range(len(steps)))
        yield Work(
            4, "Batching the writes", tuple(f"{mark} {step}" for mark, step in zip(marks, steps, strict=True))
        )


def stream(lines: int | None) -> Scene:
    for index, name in enumerate(itertools.islice(_files(), lines)):
        yield f"  \x1b[32m✓\x1b[0m copied \x1b[36m{name}\x1b[0m, batch {index + 1}"
        yield Work(0.3, None)


def explain() -> Scene:
    yield Work(2.5, "Reading")
    yield "● The handbook builds again. Two links were broken:"
    yield "  1. \x1b[36mdocs/setup.md\x1b[0m pointed at a page that moved"
    yield "  2. \x1b[36mdocs/faq.md\x1b[0m had a typo in https://example.com/pricing"
    yield "  Do you want me to commit the fixes?"


def respond(prompt: str) -> Scene:
    if prompt == "run both scripts":
        yield from run("npm run lint", "npm run deploy")
    elif prompt.startswith("run: "):
        yield from run(*prompt.removeprefix("run: ").split(" then "))
    elif prompt == "run the tests":
        yield Work(1.5)
        yield from run("npm test", pause=2)
    elif prompt == "pick features":
        options = ["Authentication", "Rate limiting", "Metrics", "Audit log"]
        yield from pick("Which features do you want to enable?", options, multi=True)
    elif prompt == "pick regions":
        options = ["Dublin", "Frankfurt", "Mumbai", "Oregon", "Sydney"]
        yield from pick("Which regions should it run in?", options, multi=True, in_view=3)
    elif prompt == "pick checks":
        yield from pick("Which checks should run?", ["Lint", "Types", OTHER], multi=True)
    elif prompt == "list the tables":
        for table in _tables():
            yield f"  {table}"
    elif prompt == "drop the tables":
        yield approval("\n".join(f"drop {table}" for table in _tables()))
    elif prompt == "pick a database":
        yield from pick("Which database should the app use?", ["PostgreSQL", "SQLite", OTHER], multi=False)
    elif prompt == "keep working":
        yield from keep_working()
    elif prompt in ("keep streaming", "stream"):
        yield from stream(None if prompt == "keep streaming" else 12)
    elif prompt == "explain":
        yield from explain()
    elif prompt == "crash":
        yield Work(1)
        raise SystemExit(1)
    else:
        yield Work(1.5)
        yield '● Done. I am only a script: try "run both scripts" or "pick a database".'
