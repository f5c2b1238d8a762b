"""The wait itself is in test_pacing. This is what counts as being there."""

import time

import ptyprocess
import pytest

from tests.alerts.impatience import shortened
from tests.harness.server import Server
from tests.harness.waiting import eventually

AWAY_SECONDS = 8


@pytest.fixture
async def impatient(tmux):
    async with Server(tmux, program=shortened("pacing", "AWAY_SECONDS", AWAY_SECONDS)) as running:
        yield running


@pytest.fixture
async def desk(tmux, monkeypatch, recwarn):  # Python warns of any fork beside threads
    monkeypatch.setenv("TERM", "xterm")
    tmux.session("desk")
    client = ptyprocess.PtyProcess.spawn(["tmux", "-S", tmux.socket, "attach", "-t", "desk"])
    await eventually(lambda: tmux("list-clients"))
    yield client
    client.close()


async def test_a_touch_holds_the_push_back(tmux, service, impatient):
    phone = await service.subscribe(impatient)
    async with impatient.socket() as sheet:
        touched = time.time()
        await sheet.send_json({"type": "touch"})
        tmux.agent("billing", "run: make")
        assert (await phone.next()).at >= touched + AWAY_SECONDS


async def test_typing_in_another_pane_holds_the_push_back(tmux, service, impatient, desk):
    phone = await service.subscribe(impatient)
    tmux.agent("billing")
    await impatient.card("billing", state="wait")
    await eventually(lambda: time.time() > int(tmux("list-clients", "-F", "#{client_created}")) + 1.1)
    typed = time.time()
    desk.write(b"x")
    tmux.type("billing", "run: make")
    # tmux keeps whole seconds.
    assert (await phone.next()).at >= typed + AWAY_SECONDS - 1


async def test_an_attached_client_an_untouched_sheet_and_a_hidden_one_hold_nothing(tmux, server, phone, desk):
    async with server.socket(), server.socket(hidden=True) as hidden:
        await hidden.send_json({"type": "touch"})
        tmux.agent("billing", "run: make")
        assert (await phone.next(seconds=20)).title == "billing"
