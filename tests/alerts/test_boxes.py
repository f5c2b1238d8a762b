"""Alerts from another box, over a real sshd."""

from tests.alerts.impatience import shortened
from tests.alerts.silence import nothing_more
from tests.harness.server import Server, write_config
from tests.harness.sshd import SshBox


async def test_an_outage_is_one_push_and_so_is_all_that_happened_during_it(home, tmux, service):
    with SshBox(home) as box:
        write_config(box.toml)
        async with Server(tmux, program=shortened("transitions", "UNREACHABLE_SECONDS", 2)) as server:
            phone = await service.subscribe(server)
            box.tmux.agent("busy", "keep working")
            for name in ("a", "b"):
                box.tmux.agent(name)
                await server.card(name, state="wait", unreachable=None)
            box.tmux.agent("old", "run: make")
            assert (await phone.next()).title == "old"
            box.freeze()
            try:
                push = await phone.next(seconds=60)
                assert (push.title, push.body) == ("far", "is not answering, and had agents at work")
                for name in ("a", "b"):
                    box.tmux.type(name, "run: make")
                    await box.tmux.shows(name, "proceed")
            finally:
                box.resume()
            assert (await phone.next(seconds=40)).body == "a has a question\nb has a question"
            await nothing_more(tmux, phone)
