"""Deselected unless `scripts/test --agents` says where it installed the CLIs."""

import os
from pathlib import Path

import pytest
import pytest_asyncio

from tests.agents.session import TARGETS, Session
from tests.harness.home import throwaway_home

CACHE = os.environ.get("VIGILO_INSTALLED_AGENTS")


def pytest_collection_modifyitems(config, items):
    """A test names the agents that it is for, where that is not all of them."""

    def wanted(item):
        if "rig" not in getattr(item, "fixturenames", ()):
            return True
        return CACHE and item.callspec.params["rig"] in getattr(item.function, "agents", TARGETS)

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=TARGETS)
async def rig(request):
    with throwaway_home() as folder:
        async with Session.rigged(request.param, folder, Path(CACHE)) as session:
            yield session


@pytest_asyncio.fixture(loop_scope="module")
async def agent(rig):
    """The agent at its empty input box. Starting one is slow, so only a failed test gets the next a new one."""
    await rig.prepare()
    yield rig
    print(rig.tmux.screen(rig.pane))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    if call.excinfo and (session := getattr(item, "funcargs", {}).get("rig")):
        session.spoiled = True
    return (yield)
