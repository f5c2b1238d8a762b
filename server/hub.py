"""The parts of a running server, and the values that it shares with every open sheet."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar, cast

from vigilo.config import Config
from vigilo.devices import Actor, Devices
from vigilo.patterns_file import PatternsFile
from vigilo.receipts import Receipts
from vigilo.replying.replier import Replier
from vigilo.store import Store
from vigilo.tasks import Tasks
from vigilo.tmux.server import Tmux
from vigilo.watcher import Watcher

Part = TypeVar("Part")


class Hub:
    def __init__(self, config: Config, store: Store, servers: Sequence[Tmux], cli_token: str) -> None:
        self.config = config
        self.store = store
        self.cli_token = cli_token
        self.tasks = Tasks()
        self.devices = Devices(store)
        self.receipts = Receipts(store.folder)
        self.watcher = Watcher(servers, config, PatternsFile())
        self.replier = Replier(self.watcher, self.receipts, self.tasks)
        self.local_url: str | None = None
        self.unix_sockets: list[str] = []  # those for a proxy, without the command line's
        self.tailnet_host: str | None = None
        self.tailnet_url: str | None = None
        self.touched_at = float("-inf")  # when a visible sheet was last touched, on the monotonic clock
        self.sheets_changed: set[Callable[[bool], None]] = set()
        self.on_stop: list[Callable[[], None]] = []  # called before open requests are waited for
        self.identify_worker: Callable[[str], Awaitable[Actor]] | None = None
        self.problem_sources: list[Callable[[], str | None]] = [
            lambda: self.watcher.patterns.problem,
            lambda: store.problem,
            lambda: self.receipts.problem,
        ]
        self._topics: dict[str, object] = {}
        self._parts: dict[type, object] = {}

    @property
    def url(self) -> str | None:
        """The address to give to a phone."""
        url = self.config.public_url or self.tailnet_url or self.local_url
        return url and f"{url.rstrip('/')}/"

    @property
    def local_tmux(self) -> Tmux:
        """The first server on this machine."""
        return next(tmux for tmux in self.watcher.followers if tmux.box is None)

    def problems(self) -> list[str]:
        return [problem for source in self.problem_sources if (problem := source())]

    def topics(self) -> dict[str, object]:
        servers = [follower.status for follower in self.watcher.followers.values()]
        return {"servers": servers, "problems": self.problems(), **self._topics}

    def publish(self, topic: str, value: object) -> None:
        """Send `value`, which must not be changed afterwards, to every sheet now and to each that opens."""
        self._topics[topic] = value
        for wake in self.sheets_changed:
            wake(True)

    def provide(self, part: object) -> None:
        """Make an optional part of the program available to its routes."""
        self._parts[type(part)] = part

    def get(self, kind: type[Part]) -> Part:
        return cast(Part, self._parts[kind])
