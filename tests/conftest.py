import pytest
from hypothesis import settings

from tests.harness.home import throwaway_home
from tests.harness.server import Server
from tests.harness.tmux import TmuxServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home():
    with throwaway_home() as folder:
        yield folder


@pytest.fixture
def tmux(home):
    server = TmuxServer(home)
    yield server
    server.stop()


@pytest.fixture
async def server(tmux):
    async with Server(tmux) as running:
        yield running
