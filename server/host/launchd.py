"""vigilō as a launchd agent on macOS."""

import plistlib
from pathlib import Path
from xml.parsers.expat import ExpatError

import msgspec

from vigilo.errors import VigiloError
from vigilo.host.account import Account
from vigilo.host.installation import Installation
from vigilo.host.programs import must_run, run, said
from vigilo.host.service import Service
from vigilo.host.steps import Step, content_of, deleting, running, writing
from vigilo.host.waiting import wait_for

LABEL = "vigilo"
RECORD_KEY = "VigiloSetup"
LOG = "Library/Logs/vigilo.log"
UNLOAD_SECONDS = 20


def agent(installation: Installation) -> bytes:
    return plistlib.dumps(
        {
            "Label": LABEL,
            "ProgramArguments": installation.command(),
            "EnvironmentVariables": installation.environment,
            "RunAtLoad": True,
            "KeepAlive": True,
            "AbandonProcessGroup": True,  # or a restart would end a tmux server that vigilō started
            "ProcessType": "Interactive",  # or launchd throttles it, and every pane of such a server
            "StandardErrorPath": str(Path.home() / LOG),
            RECORD_KEY: msgspec.json.encode(installation).decode(),
        }
    )


class Launchd(Service):
    kind = "launchd agent"
    logs = f"tail ~/{LOG}"

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self.domain = f"gui/{account.uid}"
        self.job = f"{self.domain}/{LABEL}"
        self.restart = f"launchctl kickstart -k {self.job}"

    def check_reachable(self) -> None:
        if run("launchctl", "print", self.domain).status:
            message = (
                "launchd runs agents only for a user who is logged in at the Mac's screen. Log in there."
            )
            raise VigiloError("no_user_manager", message)

    def is_active(self) -> bool:
        return "state = running" in said(run("launchctl", "print", self.job))

    def is_enabled(self) -> bool:
        return run("launchctl", "print", self.job).status == 0

    def installing(self, installation: Installation) -> list[Step]:
        wanted = agent(installation)
        written = [] if content_of(self.file) == wanted else [writing(self.file, wanted)]
        if not written and self.is_active():
            return []
        return [*written, *self._unloading(), running("launchctl", "bootstrap", self.domain, str(self.file))]

    def removing(self) -> list[Step]:
        return [*self._unloading(), deleting(self.file)] if self.file.exists() else []

    def _unloading(self) -> list[Step]:
        def unload() -> None:
            must_run("launchctl", "bootout", self.job)
            # bootout may return before the job has gone, and bootstrap fails until then.
            wait_for(lambda: not self.is_enabled(), UNLOAD_SECONDS)

        return [Step(f"run launchctl bootout {self.job}", unload)] if self.is_enabled() else []

    def _record_in(self, content: bytes) -> str:
        try:
            return str(plistlib.loads(content)[RECORD_KEY])
        except (ExpatError, KeyError, TypeError):
            return ""
