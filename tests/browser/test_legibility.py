"""What has to be read before an answer can be read on a phone."""

from playwright.async_api import expect

from tests.browser.pages import PANES, card, open_card, option
from tests.browser.test_unseen import LANDSCAPE


async def test_a_finished_turn_wraps_rather_than_shrinks(tmux, server, phone):
    tmux.replay("docs", PANES / "gemini" / "prose-160x40.ansi")
    await server.card("docs", state="wait")

    last = (await open_card(phone, "docs")).locator(".rows .words").last

    await expect(last).to_have_css("font-size", "11px")
    await expect(last).to_be_in_viewport(ratio=1)
    assert await last.evaluate("(row) => row.scrollWidth <= row.clientWidth")


async def test_a_wide_screen_answered_by_keys_can_be_panned(tmux, phone):
    tmux.replay("wide", PANES / "claude" / "v21-ask-bash-rm-200x50.ansi")
    await card(phone, "wide").get_by_role("button", name="More", exact=True).tap()
    await phone.get_by_role("button", name="Show the screen and keys").tap()
    screen = phone.locator(".rows.whole")
    await expect(screen).to_contain_text("Do you want to proceed?")

    await screen.hover()
    await phone.mouse.wheel(200, 0)

    await expect(screen).not_to_have_js_property("scrollLeft", 0)


async def test_on_its_side_a_phone_shows_the_subject_and_every_option_at_once(tmux, open_page):
    tmux.agent("billing", "run: make")
    page = await open_page(LANDSCAPE)

    await expect(page.locator(".subject")).to_be_in_viewport(ratio=1)
    await expect(option(page, "billing", 3)).to_be_in_viewport(ratio=1)


async def test_a_line_prompt_is_shown_as_a_question_and_takes_its_default(tmux, server, phone):
    pane = tmux.session(
        "init", "bash", "-c", "read -p 'Package name (shop): ' a; echo \"got [$a]\"; sleep 99"
    )
    await server.card("init", state="wait")
    init = await open_card(phone, "init")
    await expect(init.locator(".prompt")).to_have_text("Package name (shop):")

    await init.get_by_role("button", name="Send").tap()

    await tmux.shows(pane, "got []")


async def test_numbered_sessions_are_in_numeric_order(tmux, phone):
    tmux.session("job-10")
    tmux.session("job-9")

    await expect(phone.locator(".card .name")).to_have_text(["job-9", "job-10"])
