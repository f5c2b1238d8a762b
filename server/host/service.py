"""What setup and doctor need from a service manager."""

from abc import ABC, abstractmethod
from pathlib import Path

import msgspec

from vigilo.errors import VigiloError
from vigilo.host.account import Account
from vigilo.host.installation import Installation
from vigilo.host.steps import Step, content_of


class Service(ABC):
    kind: str
    file: Path
    logs: str  # the command that shows them
    restart: str

    def __init__(self, account: Account) -> None:
        self.account = account

    def installed(self) -> Installation | None:
        content = content_of(self.file)
        if content is None:
            return None
        try:
            return msgspec.json.decode(self._record_in(content), type=Installation)
        except ValueError:
            message = (
                f"{self.file} was not written by `vigilo setup`, which will not touch it. Move it away first."
            )
            raise VigiloError("foreign_unit", message) from None

    def lingers(self) -> bool:
        """Whether it runs while its owner is logged out."""
        return False

    def holds_port(self) -> bool:
        return False

    @abstractmethod
    def check_reachable(self) -> None: ...

    @abstractmethod
    def is_active(self) -> bool: ...

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def installing(self, installation: Installation) -> list[Step]:
        """Only the steps that are still to do."""

    @abstractmethod
    def removing(self) -> list[Step]: ...

    @abstractmethod
    def _record_in(self, content: bytes) -> str | bytes: ...
