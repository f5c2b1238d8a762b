import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from tests.harness.waiting import eventually

SHELL = ("env", "PS1=dev@box:~$ ", "HISTFILE=/dev/null", "bash", "--noprofile", "--norc")


class TmuxServer:
    """A tmux server on a socket of its own. It starts with its first session."""

    def __init__(self, folder, name="tmux.sock"):
        self.folder = folder
        self.socket = str(folder / name)

    def __call__(self, *arguments, check=True, stdin=None):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=30, input=stdin)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.removesuffix("\n")

    def session(self, name, *command, size=(80, 24), folder=None):
        """Start a session, by default a shell, and return the id of its pane."""
        place = ("-x", size[0], "-y", size[1], "-c", folder or self.folder)
        create = ("new-session", "-d", "-P", "-F", "#{pane_id}", "-s", name, *place, *(command or SHELL))
        if self("-V").startswith("tmux 3.2"):  # which ignores the size of a detached session
            create += (";", "resize-window", *place[:4], ";", "set", "-wu", "window-size")
        return self(*create)

    def agent(self, name, prompt=None, **options):
        return ScriptedAgent(self, name, prompt, **options)

    def replay(self, name, capture):
        """A session that shows a fixture (the path of its .ansi file), with its size, title and cursor."""
        facts = json.loads(capture.with_suffix(".json").read_text())
        player = (sys.executable, "-IS", os.path.dirname(__file__) + "/replay.py", capture)  # noqa: PTH120
        # tmux reports argv[0] as the pane's command.
        command = (
            "bash",
            "-c",
            'exec -a "$0" "$@"',
            facts["command"],
            "sh",
            "-c",
            '"$@"; read -r _',
            "-",
            *player,
        )
        return self.session(name, *command, size=(facts["width"], facts["height"]))

    def screen(self, target):
        return self("capture-pane", "-p", "-t", target)

    def value(self, target, name):
        return self("display", "-p", "-t", target, f"#{{{name}}}")

    def type(self, target, line):
        self("send-keys", "-t", target, "-l", "--", line)
        self("send-keys", "-t", target, "Enter")

    async def shows(self, target, text):
        await eventually(lambda: text in self.screen(target))

    def stop(self):
        with suppress(subprocess.TimeoutExpired):
            self("kill-server", check=False)

    def freeze(self):
        """Stop the server's process, and return the function that lets it go on."""
        pid = int(self("display", "-p", "#{pid}"))
        os.kill(pid, signal.SIGSTOP)
        return lambda: os.kill(pid, signal.SIGCONT)


class ScriptedAgent:
    """`vigilo.demo.agent` in a session, with a log of what reached it. Its prompts are in `demo/scenes.py`."""

    def __init__(self, tmux, name, prompt, **options):
        self.log = tmux.folder / f"agent-{len(list(tmux.folder.glob('agent-*')))}.jsonl"
        self.log.touch()
        self.command = (sys.executable, "-m", "vigilo.demo.agent", "--log", self.log, *filter(None, [prompt]))
        self.pane = tmux.session(name, *self.command, **options)

    def events(self, kind):
        lines = self.log.read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    @property
    def received(self):
        return "".join(event["text"] for event in self.events("input"))

    @property
    def prompts(self):
        return [event["text"] for event in self.events("prompt")]

    @property
    def answers(self):
        return [(event["subject"], event["option"] or event["text"]) for event in self.events("answer")]
