"""Real panes, a real server, and the pushes that come out."""

import signal

import pytest

from tests.alerts.silence import nothing_more
from tests.harness.server import Server
from tests.harness.waiting import eventually


async def test_a_question_is_pushed_without_its_content(tmux, server, phone):
    tmux.agent("billing", "run: deploy --secret-canary")
    card = await server.question("billing")
    push = await phone.next()
    assert push.json == {
        "web_push": 8030,
        "notification": {
            "title": "billing",
            "body": "has a question",
            "navigate": f"{server.url}/#card={card['id']}",
            "tag": f"card:{card['id']}",
            "app_badge": 1,
        },
        "app_badge": 1,
    }
    assert "canary" not in (server.state / "state.json").read_text()


async def test_each_question_then_the_turns_end_and_then_nothing(tmux, service, server, phone):
    tmux.agent("billing", "run: make then make")
    for _ in range(2):
        assert (await phone.next()).body == "has a question"
        assert (await server.reply(await server.question("billing"), option=1)).status == 200
    tmux.type("billing", "explain")
    assert (await phone.next()).body == "is waiting for you"
    await nothing_more(tmux, phone)
    assert len({push.headers["Authorization"] for push in phone.pushes}) == 1


async def test_a_crash(tmux, server, phone):
    tmux.agent("billing", "keep working")
    tmux.session("other")
    await server.card("billing", state="work", agent="claude")
    tmux("kill-session", "-t", "billing")
    assert (await phone.next()).body == "has stopped unexpectedly"


async def test_no_push_for_a_launch_a_command_or_a_resize(tmux, server, phone):
    tmux.agent("billing", "run: " + "deploy --everything " * 12)
    await phone.next()
    tmux.agent("fresh")
    tmux.session("shell")
    tmux.type("shell", "sleep 4")
    await server.card("shell", state="work")
    for columns, rows in ((40, 10), (120, 40)):
        tmux("resize-window", "-t", "billing", "-x", columns, "-y", rows)
        await server.card("billing", columns=columns)
    await server.card("shell", state="idle")
    await nothing_more(tmux, phone)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_a_restart_announces_only_what_was_asked_meanwhile(tmux, server, phone, how):
    tmux.agent("old", "run: make")
    await phone.next()
    await server.stop(how)
    tmux.agent("new", "run: make")
    await tmux.shows("new", "proceed")
    await server.start()
    assert (await phone.next()).title == "new"
    await server.stop(how)
    await server.start()
    await nothing_more(tmux, phone)


async def test_what_waited_before_the_first_start_is_not_announced(tmux, service):
    tmux.agent("old", "run: make")
    await tmux.shows("old", "proceed")
    async with Server(tmux) as server:
        await nothing_more(tmux, await service.subscribe(server))


async def test_a_burst_is_one_summary(tmux, server, phone):
    names = [f"s{n}" for n in range(6)]
    for name in names:
        tmux.agent(name)
    for name in names:
        await server.card(name, state="wait")
        tmux("send-keys", "-t", name, "-l", "run: make")
        await tmux.shows(name, "run: make")
    tmux(*(word for name in names for word in ("send-keys", "-t", name, "Enter", ";")))
    push = await phone.next()
    assert (push.title, push.badge, push.link) == ("6 sessions need you", 6, f"{server.url}/")
    await nothing_more(tmux, phone)


async def test_a_frozen_or_restarted_tmux_raises_nothing(tmux, server, phone):
    tmux.agent("billing")
    await server.card("billing", state="wait")
    thaw = tmux.freeze()
    try:
        await server.card("billing", lambda card: card["unreachable"] is not None, seconds=40)
    finally:
        thaw()
    await server.card("billing", unreachable=None)
    tmux.stop()

    async def emptied():
        return not await server.cards()

    await eventually(emptied)
    await nothing_more(tmux, phone)


async def test_a_disk_that_refuses_stops_no_push(tmux, server, phone):
    (server.state / ".state.json.new").symlink_to("/dev/full")
    tmux.agent("billing", "run: make")
    await phone.next()
    await nothing_more(tmux, phone)
    assert "No space left" in (await server.call("GET", "/api/sessions")).json["problems"][0]
