"""Mutes, snooze, questions only and quiet hours, through the API and the command line."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.alerts.silence import nothing_more
from tests.harness.server import run_cli


async def mutes(server):
    async with server.socket() as sheet:
        return (await sheet.receive_json())["topics"]["mutes"]


async def test_a_mute_survives_a_restart_and_can_be_lifted(tmux, server, phone):
    tmux.agent("billing")
    card = await server.card("billing", state="wait")
    assert (await run_cli("mute", "billing", "--forever")).status == 0
    await server.stop()
    await server.start()
    assert await mutes(server) == {card["id"]: None}
    tmux.type("billing", "run: one then two")
    question = await server.question("billing")
    await nothing_more(tmux, phone)
    assert (await run_cli("mute", card["id"], "--off")).out == "Unmuted billing.\n"
    await server.reply(question, option=1)
    assert (await phone.next()).title == "billing"


async def test_a_timed_mute_ends_by_itself(tmux, server):
    tmux.session("shell")
    card = await server.card("shell")
    async with server.socket() as sheet:
        answer = await server.call("POST", f"/api/sessions/{card['id']}/mute", {"minutes": 0.03})
        for wanted in ({card["id"]: answer.json["until"]}, {}):
            while (await sheet.receive_json(timeout=20)).get("topics", {}).get("mutes") != wanted:
                pass


async def test_the_command_mutes_for_an_hour_and_names_its_faults(tmux, server):
    tmux.session("shell")
    card = await server.card("shell")
    assert (await run_cli("mute", "shell")).out == "Muted shell for 60 min.\n"
    assert (await mutes(server))[card["id"]] == pytest.approx(datetime.now().timestamp() + 3600, abs=60)
    assert "No session is called" in (await run_cli("mute", "nobody")).err
    assert "only one" in (await run_cli("mute", "shell", "--off", "--forever")).err


async def test_quiet_hours_are_one_devices_and_end_in_a_summary_even_after_a_restart(
    tmux, service, server, phone
):
    other = await service.subscribe(server, await server.pair("other"))
    now = datetime.now(ZoneInfo("Asia/Tokyo"))
    hours = {name: f"{now + timedelta(hours=shift):%H:%M}" for name, shift in (("start", -1), ("end", 1))}
    await server.call("PUT", "/api/push/preferences", {"quiet_hours": hours, "time_zone": "Asia/Tokyo"})
    for name, prompt in (("asks", "run: make"), ("done", "explain"), ("answered", "run: make")):
        tmux.agent(name, prompt)
        assert (await other.next()).title == name
    await server.stop()
    tmux("send-keys", "-t", "answered", "3")
    await tmux.shows("answered", "Interrupted")
    await server.start()
    await server.card("done", unseen=True)
    assert phone.pushes == []
    await server.call("PUT", "/api/push/preferences", {})
    assert (await phone.next()).body == "asks has a question\ndone is waiting for you"
    await nothing_more(tmux, other)


async def test_a_snooze_ends_by_itself(tmux, server, phone):
    until = (await server.call("POST", "/api/push/snooze", {"minutes": 0.1})).json["snoozed_until"]
    tmux.agent("billing", "run: make")
    assert (await phone.next()).at >= until


async def test_questions_only(tmux, service, server, phone):
    other = await service.subscribe(server, await server.pair("other"))
    await server.call("PUT", "/api/push/preferences", {"questions_only": True})
    tmux.agent("docs", "explain")
    assert (await other.next()).body == "is waiting for you"
    await nothing_more(tmux, phone)


async def test_bad_choices_are_refused_and_change_nothing(tmux, server):
    tmux.session("shell")
    mute = f"/api/sessions/{(await server.card('shell'))['id']}/mute"
    night = {"start": "22:00", "end": "07:00"}
    before = await server.call("GET", "/api/push/preferences")
    for body in ({}, {"minutes": -1}, {"minutes": "5"}, {"minutes": 1e30}, {"minutes": True}):
        assert (await server.call("POST", mute, body)).status == 400
        assert (await server.call("POST", "/api/push/snooze", body)).status == 400
    for body in (
        *({"quiet_hours": {**night, "end": end}} for end in ("24:00", "7:00", "22:00", "07:00\n")),
        *(
            {"quiet_hours": night, "time_zone": zone}
            for zone in ("Mars/Olympus", "", "Europe", "../x", "a\0")
        ),
    ):
        assert (await server.call("PUT", "/api/push/preferences", body)).status == 400, body
    assert (await server.call("POST", "/api/sessions/nobody/mute", {"minutes": 1})).status == 404
    assert (await server.call("GET", "/api/push/preferences"), await mutes(server)) == (before, {})
