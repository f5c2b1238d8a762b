"""What the sheet shows, and in what order."""

import sys

import pytest
from playwright.async_api import expect

from tests.browser.pages import DESKTOP, PANES, PHONE, card, open_card, option, serious_accessibility_faults

MARKUP = "<img src=x onerror=alert(1)>"
# How many cells from the left each "|" on a card's screen is drawn.
BARS = """(rows) => [...rows.children].filter((row) => row.textContent.includes("|")).map((row) => {
    const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    while (!walker.nextNode().data.includes("|"));
    const range = new Range(), at = walker.currentNode.data.indexOf("|");
    range.setStart(walker.currentNode, at);
    range.setEnd(walker.currentNode, at + 1);
    const { x, width } = range.getBoundingClientRect();
    return (x - row.getBoundingClientRect().x) / width;
})"""


def printing(tmux, name, text):
    return tmux.session(name, sys.executable, "-c", f"import time; print({text!r}); time.sleep(99)")


async def test_markup_in_a_pane_or_a_name_stays_text(tmux, phone):
    printing(tmux, MARKUP, f"{MARKUP}<script>alert(2)</script>")
    tmux.agent("asks", f"run: echo {MARKUP}")

    await expect(card(phone, MARKUP).locator(".rows")).to_contain_text("<script>alert(2)</script>")
    await expect(card(phone, "asks").locator(".subject")).to_contain_text(MARKUP)
    await (await open_card(phone, MARKUP)).get_by_role("button", name="Read more").tap()
    await expect(phone.locator(".history")).to_contain_text(MARKUP)
    assert await phone.locator("body img, body script").count() == 0


async def test_screens_keep_their_colours_and_their_columns(tmux, desktop):
    rows = ["12345678|", "日本語字|", "╭──────╮|", "⠋⠙⠹⠸⣿⣿⣿⣿|", "🙂🙂⏺✻⎿e\u0301|", "\x1b[1mbold\x1b[0m    |"]
    printing(tmux, "grid", "\n".join([*rows, "\x1b[31mred\x1b[38;2;1;200;3mtrue\x1b[0m"]))
    screen = card(desktop, "grid").locator(".rows")

    await expect(screen.get_by_text("red")).to_have_css("color", "rgb(232, 119, 106)")
    await expect(screen.get_by_text("true")).to_have_css("color", "rgb(1, 200, 3)")
    assert await screen.evaluate(BARS) == pytest.approx([8] * len(rows), abs=0.15)


async def test_questions_come_first_at_full_width_and_are_counted(tmux, open_page):
    phone = await open_page(paired=True)
    await phone.evaluate("navigator.setAppBadge = async (count) => { window.badge = count }; 0")
    tmux.session("a-shell")
    tmux.session("b-shell")
    tmux.agent("z-asks", "run: make")

    await expect(phone.locator(".card .name")).to_have_text(["z-asks", "a-shell", "b-shell"])
    await expect(phone.locator(".summary")).to_have_text("1 question")
    await expect(phone).to_have_title("(1) vigilō")
    assert await phone.evaluate("window.badge") == 1
    asks, left, right = [await card(phone, name).bounding_box() for name in ("z-asks", "a-shell", "b-shell")]
    assert asks["width"] > 2 * left["width"]
    assert left["y"] == right["y"]


async def test_unseen_seen_and_failed_turns_look_different(tmux, server, phone):
    tmux.replay("failed", PANES / "claude" / "v21-wait-error-429-80x24.ansi")
    tmux.agent("docs", "explain")
    await expect(card(phone, "failed")).to_have_attribute("data-look", "error")
    await expect(card(phone, "docs").locator(".label")).to_have_text("Finished")

    await card(phone, "docs").get_by_role("button", name="Mark seen").tap()

    await expect(card(phone, "docs").locator(".label")).to_have_text("Waiting")
    await expect(card(phone, "docs").locator(".panel")).to_have_count(0)
    await server.card("docs", unseen=False)


async def test_a_crashed_agent_can_be_dismissed(tmux, server, phone):
    tmux.session("other")
    agent = tmux.agent("doomed", "keep working")
    await server.card("doomed", state="work")
    tmux("kill-pane", "-t", agent.pane)

    await card(phone, "doomed").get_by_role("button", name="Dismiss").tap()

    await expect(phone.locator(".card .name")).to_have_text(["other"])


@pytest.mark.parametrize("hands", ["touching", "typing"])
async def test_the_order_holds_still_while_hands_are_on_it(tmux, phone, hands):
    tmux.session("a-shell")
    agent = tmux.agent("b-agent")
    tmux.agent("a-agent")
    order = ["a-agent", "b-agent", "a-shell"]
    await expect(phone.locator(".rest .card .label")).to_have_text(["Waiting", "Waiting", "Idle"])
    if hands == "typing":
        await (await open_card(phone, "a-shell")).get_by_role("textbox").fill("ls")
    else:
        await phone.locator("h1").dispatch_event("touchstart")

    tmux("send-keys", "-t", agent.pane, "-l", "run: make")
    await tmux.shows(agent.pane, "run: make")
    tmux("send-keys", "-t", agent.pane, "Enter")
    await expect(card(phone, "b-agent")).to_have_attribute("data-state", "ask")
    await expect(phone.locator(".card .name")).to_have_text(order)
    await expect(card(phone, "b-agent").locator(".panel")).to_have_count(0)

    await phone.locator("h1").tap()
    await phone.evaluate("document.activeElement.blur()")
    await expect(phone.locator(".card .name")).to_have_text(["b-agent", "a-agent", "a-shell"])


async def test_search_and_filter_appear_with_many_cards(tmux, phone):
    tmux.agent("billing", "run: make")
    await expect(option(phone, "billing", 1)).to_be_visible()
    await expect(phone.get_by_role("searchbox")).to_be_hidden()
    for number in range(9):
        tmux.session(f"shell-{number}")
    await expect(phone.locator(".card")).to_have_count(10)

    await phone.get_by_role("searchbox").fill("SHELL-7")
    await expect(phone.locator(".card .name")).to_have_text(["shell-7"])
    await phone.get_by_role("radio", name="Needs you").check()
    await expect(phone.get_by_text("No session matches.")).to_be_visible()
    await phone.get_by_role("searchbox").fill("")
    await expect(phone.locator(".card .name")).to_have_text(["billing"])


async def test_read_more_wraps_the_history_and_links_only_to_the_web(tmux, phone):
    lines = [f"line {number} " + "word " * 12 for number in range(100)]
    links = "(https://example.com/a_(b)), http://example.com/x. javascript:alert(1) file:///etc/hosts"
    printing(tmux, "log", "\n".join([*lines, *links.split()]))
    await expect(card(phone, "log").locator(".rows")).to_contain_text("file:///")

    await (await open_card(phone, "log")).get_by_role("button", name="Read more").tap()

    await expect(phone.locator(".history")).to_contain_text("line 0 word")
    targets = await phone.locator(".history a").evaluate_all("(links) => links.map((link) => link.href)")
    assert targets == ["https://example.com/a_(b)", "http://example.com/x"]
    await expect(phone.locator(".history a").last).to_be_in_viewport()
    assert await phone.locator(".history").evaluate("(text) => text.scrollWidth <= innerWidth")


async def test_without_tmux_and_without_sessions_it_says_what_to_do(tmux, phone):
    await expect(phone.locator(".empty")).to_contain_text("tmux is not running")

    tmux("start-server", ";", "set", "-s", "exit-empty", "off")

    await expect(phone.locator(".empty")).to_contain_text("No sessions yet")


async def test_a_notification_brings_its_card_into_view(tmux, server, phone):
    for number in range(14):
        tmux.session(f"shell-{number:02}")
    last, other = await server.card("shell-13"), await server.card("shell-00")

    await phone.goto("about:blank")
    await phone.goto(f"{server.url}/#card={last['id']}")
    await expect(card(phone, "shell-13").get_by_role("textbox")).to_be_in_viewport()
    post = "(id) => navigator.serviceWorker.dispatchEvent(new MessageEvent('message', {data: {type: 'open-card', id}}))"
    await phone.evaluate(post, other["id"])
    await expect(card(phone, "shell-00").get_by_role("textbox")).to_be_in_viewport()
    await phone.evaluate(post, "no-such-card")
    await expect(phone.locator(".toast")).to_have_text("That session is gone.")


@pytest.mark.parametrize(
    ("device", "scheme"), [(PHONE, "light"), (DESKTOP, "dark")], ids=["phone", "desktop"]
)
async def test_axe_finds_nothing_serious(tmux, server, open_page, device, scheme):
    tmux.agent("billing", "run: make")
    tmux.agent("shop", "pick features")
    tmux.replay("failed", PANES / "claude" / "v21-wait-error-429-80x24.ansi")
    tmux.replay("busy", PANES / "claude" / "v21-work-todos-120x40.ansi")
    for number in range(6):
        tmux.session(f"shell-{number}")
    page = await open_page(device, paired=False, color_scheme=scheme, reduced_motion="reduce")
    await page.goto(server.url)
    await page.get_by_label("Pairing code").fill(await server.code())
    assert await serious_accessibility_faults(page) == []

    await page.get_by_role("button", name="Pair").click()
    await open_card(page, "shell-0")
    await expect(option(page, "shop", 1)).to_be_enabled()
    await expect(option(page, "billing", 1)).to_be_enabled()
    assert await serious_accessibility_faults(page) == []
    assert await page.evaluate("document.getAnimations().length") == 0

    await page.get_by_role("button", name="Settings").click()
    await page.get_by_role("button", name="Add a device").wait_for()
    assert await serious_accessibility_faults(page) == []
