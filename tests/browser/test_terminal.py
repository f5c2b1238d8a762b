"""The terminal in the browser, against a real server and tmux."""

from playwright.async_api import expect

from tests.browser.pages import DESKTOP, PHONE, allow_errors, card, serious_accessibility_faults
from tests.browser.relay import relay_to
from tests.harness.waiting import eventually
from tests.terminal.conftest import desk  # noqa: F401
from tests.terminal.rig import Recorder, back_to, everything

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


async def zoom(page, name):
    await card(page, name).locator(".zoom-button").click()
    await page.locator('.terminal-view[data-status="live"]').wait_for()
    await expect(page.locator(".terminal-status")).to_contain_text("×")


def rows(page):
    return page.locator(".xterm-rows")


def control(page, name):
    return page.locator(".terminal-view").get_by_role("button", name=name, exact=True)


def compose(page):
    return page.get_by_role("textbox", name="Text to send")


async def send(page, text):
    await compose(page).fill(text)
    await control(page, "Send").tap()
    await expect(compose(page)).to_have_value("")


async def drag(page, *fingers):
    """Each finger goes from (x, y) to (x, y), and rests before it lifts."""
    session = await page.context.new_cdp_session(page)
    for step in [*range(11), 10]:
        points = [
            {"id": number, "x": x + (to_x - x) * step / 10, "y": y + (to_y - y) * step / 10}
            for number, (x, y, to_x, to_y) in enumerate(fingers)
        ]
        await session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
        )
    await page.wait_for_timeout(120)
    await session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def width(tmux, pane):
    return int(tmux.value(pane, "pane_width"))


async def test_it_loads_on_demand_fits_and_leaves_nothing(tmux, phone):
    name = "<img src=x onerror=alert(1)>"
    pane = tmux.session(name, size=(120, 40))
    await card(phone, name).wait_for()
    before = everything(tmux)
    assert not await phone.evaluate("performance.getEntries().some((entry) => entry.name.includes('xterm'))")
    await zoom(phone, name)
    assert 40 < width(tmux, pane) < 60
    await send(phone, r"printf '\e[31m<img src=%s>\e[m\n' y")
    await expect(rows(phone).get_by_text("<img src=y>")).to_have_css("color", "rgb(232, 119, 106)")
    assert await phone.locator("img").count() == 0
    assert await serious_accessibility_faults(phone) == []
    await phone.get_by_role("button", name="Back").tap()
    await back_to(tmux, before)


async def test_the_key_row_shortcuts_and_sticky_ctrl(tmux, server, phone):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["go on"]})
    mine = await Recorder(tmux, "mine").ready()
    await zoom(phone, "mine")
    for name in (
        "Escape",
        "Tab",
        "Shift+Tab",
        "/",
        "|",
        "Left",
        "Down",
        "Up",
        "Right",
        "Enter",
        "Ctrl+C",
        "go on",
    ):
        await control(phone, name).tap()
    expected = "\x1b\t\x1b[Z/|\x1b[D\x1b[B\x1b[A\x1b[C\r\x03go on\r"
    await mine.receives(expected)
    await control(phone, "Ctrl").tap()
    await expect(compose(phone)).to_be_focused()
    await phone.keyboard.insert_text("r")
    await phone.keyboard.insert_text("s")
    await expect(compose(phone)).to_have_value("s")
    await phone.locator(".terminal-screen").tap()
    await control(phone, "Ctrl").tap()
    await phone.keyboard.type("dd")
    await mine.receives(expected + "\x12\x04d")


async def test_a_shortcut_is_not_sent_into_a_dialog(tmux, server, phone):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["1 more"]})
    agent = tmux.agent("agent", "run both scripts")
    await card(phone, "agent").locator(".option").first.wait_for()
    await zoom(phone, "agent")
    await control(phone, "1 more").tap()
    await expect(compose(phone)).to_have_value("1 more")
    assert agent.answers == []


async def test_desktop_keys_paste_and_mouse(tmux, open_page):
    mine = await Recorder(tmux, "mine", setup="\x1b[?2004h\x1b[?1000h\x1b[?1006h").ready()
    page = await open_page(DESKTOP, **CLIPBOARD)
    await zoom(page, "mine")
    await expect(rows(page)).to_contain_text("mine")
    await page.evaluate("navigator.clipboard.writeText('one\\ntwo')")
    for key in ("a", "Escape", "Control+b", "Alt+x", "F2", "Tab", "Control+Shift+v"):
        await page.keyboard.press(key)
    await page.locator(".terminal-pane").click(position={"x": 12, "y": 4})
    await mine.receives("a\x1b\x02\x1bx\x1bOQ\t\x1b[200~one\rtwo\x1b[201~\x1b[<0;2;1M\x1b[<0;2;1m")


async def test_a_swipe_scrolls_history(tmux, phone):
    pane = tmux.session("work")
    await zoom(phone, "work")
    await send(phone, "seq -f line-%03g 300")
    await expect(rows(phone)).to_contain_text("line-300")
    await expect(rows(phone)).not_to_contain_text("line-245")
    await drag(phone, (200, 200, 200, 550))
    await expect(rows(phone)).to_contain_text("line-245")
    await control(phone, "Back to live").tap()
    await expect(rows(phone)).to_contain_text("line-300")
    assert tmux.value(pane, "pane_in_mode") == "0"


async def test_a_swipe_is_the_wheel_for_a_program_with_a_mouse(tmux, phone):
    mine = await Recorder(tmux, "mine", setup="\x1b[?1049h\x1b[?1000h\x1b[?1006h").ready()
    await zoom(phone, "mine")
    await expect(rows(phone)).to_contain_text("mine")
    await drag(phone, (200, 200, 200, 400))
    await eventually(lambda: mine.received.startswith("\x1b[<64;"))


async def test_buttons_and_a_pinch_set_the_font_size(tmux, phone):
    pane = tmux.session("work")
    await zoom(phone, "work")
    usual = width(tmux, pane)
    await control(phone, "Smaller text").tap()
    await eventually(lambda: width(tmux, pane) > usual)
    await drag(phone, (150, 300, 100, 300), (250, 300, 300, 300))
    await expect(rows(phone)).to_have_css("font-size", "22px")
    await eventually(lambda: width(tmux, pane) < usual * 0.6)


async def test_beside_a_desk_it_crops_pans_and_keeps_the_cursor_in_sight(tmux, phone, desk):  # noqa: F811
    pane = tmux.session("work")
    await desk("work", (240, 70))
    await card(phone, "work").wait_for()
    tmux("split-window", "-d", "-b", "-h", "-l", "80", "-t", pane, "echo neighbour; cat")
    before, desk_width = everything(tmux), width(tmux, pane)
    await zoom(phone, "work")
    await send(phone, "seq 200")
    await expect(rows(phone)).to_contain_text("200")
    await expect(rows(phone).get_by_text("neighbour")).not_to_be_in_viewport()
    # What the soft keyboard does to the page.
    await phone.set_viewport_size({"width": 390, "height": 440})
    cursor = phone.locator(".xterm-cursor")
    await expect(cursor).to_be_in_viewport(ratio=0.9)
    await drag(phone, (350, 150, 50, 150))
    await expect(cursor).not_to_be_in_viewport()
    await control(phone, "/").tap()
    await expect(cursor).to_be_in_viewport(ratio=0.9)
    assert width(tmux, pane) == desk_width
    await control(phone, "Fit to my screen").tap()
    await eventually(lambda: width(tmux, pane) < 60)
    await phone.go_back()
    await back_to(tmux, before)


async def test_copy_and_no_program_touches_the_clipboard(tmux, open_page):
    tmux.session("work")
    tmux("set", "-g", "set-clipboard", "on")
    tmux("set", "-g", "allow-passthrough", "on", check=False)
    page = await open_page(PHONE, **CLIPBOARD)
    await page.evaluate("navigator.clipboard.writeText('private')")
    await zoom(page, "work")
    asks = r"\ePtmux;\e\e]52;c;?\a\e\\\ePtmux;\e\e]52;c;aGk=\a\e\\"
    await send(page, f"clear; printf '{asks}'; read -rt 1 -d $'\\a' got; echo \"got:$got:$((6*7))\"")
    await expect(rows(page)).to_contain_text("got::42")
    assert await page.evaluate("navigator.clipboard.readText()") == "private"
    await control(page, "Copy").tap()
    await page.get_by_role("button", name="Copy all").tap()
    await expect(page.get_by_role("alert")).to_have_text("Copied")
    assert (await page.evaluate("navigator.clipboard.readText()")).startswith("got::42")


async def test_it_reconnects_and_queues_nothing(tmux, server, open_page):
    mine = await Recorder(tmux, "mine").ready()
    page = await open_page(PHONE)
    allow_errors(page, "WebSocket connection", "ERR_CONNECTION")
    await zoom(page, "mine")
    await server.stop()
    await expect(page.locator(".terminal-notice")).to_contain_text("Reconnecting")
    await control(page, "/").tap()
    await compose(page).fill("kept")
    await control(page, "Send").tap()
    await server.start()
    await page.locator('.terminal-view[data-status="live"]').wait_for()
    await expect(rows(page)).to_contain_text("mine")
    await control(page, "Send").tap()
    await mine.receives("kept\r")


async def test_a_silent_network_is_noticed_under_a_path_prefix(tmux, server, open_page):
    tmux.session("work")
    async with relay_to(server, "/vigilo") as relay:
        page = await open_page(PHONE, url=f"{relay.url}/")
        allow_errors(page, "WebSocket connection")
        await zoom(page, "work")
        relay.flowing.clear()
        await expect(page.locator(".terminal-notice")).to_contain_text("Reconnecting")
        relay.flowing.set()
        await page.locator('.terminal-view[data-status="live"]').wait_for()
        await send(page, "echo $((6*7))-ok")
        await expect(rows(page)).to_contain_text("42-ok")
        await eventually(lambda: tmux("list-sessions").count("vigilo-terminal") == 1)
        await page.close()


async def test_a_flood_is_acknowledged_and_stops_on_ctrl_c(tmux, phone):
    tmux.session("work")
    received = []
    phone.on("websocket", lambda socket: socket.on("framereceived", lambda data: received.append(len(data))))
    await zoom(phone, "work")
    await send(phone, "base64 < /dev/urandom")
    await eventually(lambda: sum(received) > 500_000, 60)
    await control(phone, "Ctrl+C").tap()
    await send(phone, "echo $((6*7))-ok")
    await expect(rows(phone)).to_contain_text("42-ok")


async def test_it_says_when_the_pane_has_closed(tmux, phone):
    tmux.session("other")
    tmux.session("work")
    await zoom(phone, "work")
    await send(phone, "echo last-$((6*7)); sleep 0.3; exit")
    await expect(phone.locator(".terminal-notice")).to_contain_text("This pane has closed.")
    await expect(rows(phone)).to_contain_text("last-42")
    await control(phone, "Close").tap()
    await expect(phone.locator(".zoom")).to_have_count(0)


async def test_a_draft_is_kept_but_a_secret_is_not(tmux, phone):
    pane = tmux.session("work")
    await zoom(phone, "work")
    await compose(phone).fill("half a thought")
    await phone.reload()
    await zoom(phone, "work")
    await expect(compose(phone)).to_have_value("half a thought")
    tmux.type(pane, "read -rsp 'Password: ' word")
    await expect(compose(phone)).to_have_css("-webkit-text-security", "disc")
    await compose(phone).fill("hunter2")
    assert "hunter2" not in await phone.evaluate("JSON.stringify(localStorage)")
