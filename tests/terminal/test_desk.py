"""A terminal leaves the desk alone, and tmux as it found it."""

import signal

import pytest

from tests.harness.tmux import SHELL
from tests.harness.waiting import eventually
from tests.terminal.rig import back_to, everything, terminal


@pytest.fixture
async def work(tmux, server):
    """The card of a pane that is neither active nor in the current window, and that pane."""
    pane = tmux.session("work", size=(120, 40))
    card = await server.card("work")
    tmux("split-window", "-h", "-l", "37", "-t", pane, *SHELL)
    tmux("split-window", "-v", "-l", "7", "-t", "work", *SHELL)
    tmux("new-window", "-t", "work", *SHELL)
    return card, pane


def size(tmux, pane):
    return int(tmux.value(pane, "pane_width")), int(tmux.value(pane, "pane_height"))


def arrangement(tmux):
    return tmux(
        "list-panes", "-s", "-t", "work", "-F", "#{window_active}#{pane_active}#{window_visible_layout}"
    )


async def sit_down(tmux, desk):
    await desk("work")
    # tmux gives a window the desk's size only when somebody first looks at it.
    tmux("last-window", "-t", "work")
    await eventually(lambda: tmux.value("work", "window_width") == "160")
    tmux("last-window", "-t", "work")


async def test_the_desk_keeps_its_size_window_and_pane(tmux, server, desk, work):
    card, pane = work
    await sit_down(tmux, desk)
    before, arranged = everything(tmux), arrangement(tmux)
    async with terminal(server, card) as phone:
        layout = await phone.hears("layout", fitted=False, shared=True)
        assert (layout["pane"]["cols"], layout["pane"]["rows"]) == size(tmux, pane)
        await phone.say("resize", cols=30, rows=10)
        await phone.type("echo $((6*7))-ok\r")
        await phone.sees("42-ok")
        assert arrangement(tmux) == arranged
        assert [each["name"] for each in await server.cards()] == ["work"]
    await back_to(tmux, before)


async def test_it_follows_the_desks_layout(tmux, server, desk, work):
    card, pane = work
    await sit_down(tmux, desk)
    async with terminal(server, card) as phone:
        tmux("resize-window", "-t", pane, "-x", 100, "-y", 20)
        tmux("resize-pane", "-t", pane, "-x", 50)
        await phone.hears("layout", cols=100, rows=20, pane={"left": 0, "top": 0, "cols": 50, "rows": 20})


@pytest.mark.parametrize("sizing", [None, "manual", "largest"])
async def test_alone_it_fits_the_phone(tmux, server, work, sizing):
    card, pane = work
    if sizing:
        tmux("set", "-w", "-t", pane, "window-size", sizing)
    before = everything(tmux)
    async with terminal(server, card) as phone:
        await phone.hears("layout", fitted=True, shared=False, cols=45, rows=30)
        assert size(tmux, pane) == (45, 30)
        await phone.say("resize", cols=90, rows=12)
        await phone.hears("layout", cols=90, rows=12)
        assert size(tmux, pane) == (90, 12)
    await back_to(tmux, before)


async def test_a_desk_on_another_session_does_not_prevent_fitting(tmux, server, desk, work):
    card, pane = work
    tmux.session("elsewhere")
    await desk("elsewhere")
    before = everything(tmux)
    async with terminal(server, card):
        assert size(tmux, pane) == (45, 30)
    await back_to(tmux, before)


async def test_fit_to_my_screen_and_back(tmux, server, desk, work):
    card, pane = work
    await sit_down(tmux, desk)
    before, arranged = everything(tmux), arrangement(tmux)
    async with terminal(server, card) as phone:
        await phone.say("fit", on=True)
        await phone.hears("layout", fitted=True, shared=True)
        assert size(tmux, pane) == (45, 30)
        await phone.say("fit", on=False)
        await phone.hears("layout", fitted=False)
        assert arrangement(tmux) == arranged
    await back_to(tmux, before)


async def test_it_gives_way_to_a_desk_that_arrives(tmux, server, desk, work):
    card, pane = work
    tmux("select-window", "-t", pane)
    async with terminal(server, card) as phone:
        person = await desk("work", (160, 45))
        await phone.hears("layout", fitted=False, cols=160, rows=44)
        assert tmux.value(pane, "pane_active") == "0"
        person.leave()
        await phone.hears("layout", fitted=True, cols=45)


async def test_two_phones_put_back_the_first_size(tmux, server, work):
    card, _ = work
    before = everything(tmux)
    first = terminal(server, card)
    await first.__aenter__()
    async with terminal(server, card, cols=60, rows=20) as second:
        await second.hears("layout", cols=45, shared=True)
        await first.__aexit__(None, None, None)
        await second.hears("layout", cols=60, fitted=True)
    await back_to(tmux, before)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
async def test_all_is_put_back_when_vigilo_ends(tmux, server, work, how):
    card, pane = work
    before = everything(tmux)
    async with terminal(server, card) as phone:
        await phone.type("seq 100\r")
        await tmux.shows(pane, "99")
        await phone.say("scroll", lines=-5)
        await phone.hears("layout", scrolled=True)
        await server.stop(how)
    await back_to(tmux, before)


async def test_all_is_put_back_when_the_device_is_revoked(tmux, server, work):
    before = everything(tmux)
    token = await server.pair("lost phone")
    devices = (await server.call("GET", "/api/devices")).json["devices"]
    lost = next(device["id"] for device in devices if device["name"] == "lost phone")
    async with terminal(server, work[0], token=token) as phone:
        await server.call("DELETE", f"/api/devices/{lost}")
        await eventually(lambda: phone.socket.close_code == 4401)
        await back_to(tmux, before)


async def test_a_split_while_fitted_still_gets_the_size_back(tmux, server, work):
    card, pane = work
    width = tmux.value(pane, "window_width")
    async with terminal(server, card):
        tmux("split-window", "-t", pane, *SHELL)
    await eventually(lambda: tmux("show", "-w", "-t", pane) == "")
    assert [tmux.value(pane, name) for name in ("window_width", "window_zoomed_flag")] == [width, "0"]


async def test_history_scrolls_and_typing_leaves_it(tmux, server, work):
    card, pane = work
    async with terminal(server, card) as phone:
        await phone.type("seq 100\r")
        await tmux.shows(pane, "100\ndev@box")
        await phone.say("scroll", lines=-12)
        await phone.say("scroll", lines=2)
        await eventually(lambda: tmux.value(pane, "scroll_position") == "10")
        await phone.type("echo $((6*7))-ok\r")
        await phone.sees("42-ok")
        await phone.hears("layout", scrolled=False)


async def test_a_window_made_from_inside_belongs_to_the_real_session(tmux, server, work):
    card, pane = work
    async with terminal(server, card) as phone:
        await phone.type("tmux new-window -n made; echo $((6*7))-ok\r")
        await phone.sees("42-ok")
        await phone.type("echo $((6*8))-ok\r")
        await tmux.shows(pane, "48-ok")
    await eventually(lambda: tmux("list-sessions", "-F", "#{session_name}") == "work")
    assert "made" in tmux("list-windows", "-t", "work", "-F", "#{window_name}").split()


async def test_the_persons_own_options_get_in_no_way(tmux, server, work):
    card, pane = work
    options = "base-index 1, renumber-windows on, status 2, pane-border-status top, aggressive-resize on, "
    options += "remain-on-exit on, detach-on-destroy off, focus-events on, escape-time 5000, prefix C-a"
    for option in options.split(", "):
        tmux("set", "-g", *option.split())
    before = everything(tmux)
    async with terminal(server, card) as phone:
        await phone.hears("layout", fitted=True, pane={"left": 0, "top": 1, "cols": 45, "rows": 29})
        await phone.type("$((6*7))-ok\x01echo \r")
        await tmux.shows(pane, "\n42-ok")
    await back_to(tmux, before)


async def test_manual_sizing_for_all_windows_does_not_crash_tmux(tmux, server, desk, work):
    await sit_down(tmux, desk)
    tmux("set", "-gw", "window-size", "manual")
    before, arranged = everything(tmux), arrangement(tmux)
    async with terminal(server, work[0]) as phone:
        await phone.type("echo $((6*7))-ok\r")
        await phone.sees("42-ok")
        assert arrangement(tmux) == arranged
    await back_to(tmux, before)
