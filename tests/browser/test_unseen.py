"""Nothing reaches a question that was not seen, and no question goes unnoticed."""

import pytest
from playwright.async_api import expect

from tests.browser.pages import PHONE, allow_errors, card, open_card, option
from tests.browser.test_terminal import compose, control, rows, zoom
from tests.harness.waiting import eventually

LANDSCAPE = {**PHONE, "viewport": {"width": 844, "height": 390}}
STORED = "JSON.stringify([localStorage, sessionStorage])"


async def make_it_ask(tmux, agent, prompt="run: make"):
    tmux("send-keys", "-t", agent.pane, "-l", prompt)
    await eventually(lambda: tmux("send-keys", "-t", agent.pane, "Enter") or agent.prompts, interval=0.5)


async def test_a_question_that_began_above_the_page_is_shown_before_it_is_answered(tmux, open_page):
    for number in range(8):
        tmux.session(f"shell-{number}")
    agent = tmux.agent("billing", "run both scripts")
    page = await open_page(PHONE, viewport={"width": 390, "height": 500})
    await expect(option(page, "billing", 1)).to_be_enabled()
    await option(page, "billing", 1).evaluate("(button) => button.scrollIntoView()")
    tmux("send-keys", "-t", agent.pane, "1")
    await expect(page.locator(".subject:not(:empty)")).to_contain_text("npm run deploy")
    await expect(option(page, "billing", 1)).to_be_enabled()
    box = await option(page, "billing", 1).bounding_box()

    # A locator's own tap scrolls while it waits, which would bring the subject into view.
    await page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    await expect(page.locator(".toast")).to_contain_text("began out of view")
    await expect(page.get_by_text("npm run deploy", exact=True).last).to_be_in_viewport()
    await option(page, "billing", 3).tap()
    await eventually(lambda: len(agent.answers) == 2)
    assert agent.answers[1] == ("npm run deploy", 3)


async def test_a_kept_draft_remembers_its_prompt(tmux, server, phone):
    allow_errors(phone, "status of 409")
    pane = tmux.session("ask", "bash", "-c", "read -p 'Name: ' a; read -p 'Folder to delete: ' b; sleep 99")
    await server.card("ask", accepts_text=True)
    await (await open_card(phone, "ask")).get_by_role("textbox").fill("ann")
    tmux.type(pane, "bob")
    await expect(phone.locator(".prompt")).to_have_text("Folder to delete:")
    await phone.reload()

    await (await open_card(phone, "ask")).get_by_role("button", name="Send").tap()

    await expect(card(phone, "ask")).to_contain_text("nothing was sent")
    assert "ann" not in tmux.screen(pane)


async def test_a_password_begun_before_its_prompt_showed_is_not_kept(tmux, server, phone):
    pane = tmux.session("sudo")
    await server.card("sudo", state="idle")
    await (await open_card(phone, "sudo")).get_by_role("textbox").fill("hunt")

    tmux.type(pane, "read -s -p 'Password: '")

    await expect(phone.get_by_label("Secret for sudo")).to_be_visible()
    assert "hunt" not in await phone.evaluate(STORED)


async def test_a_filter_does_not_hide_a_question_that_comes_later(tmux, server, phone):
    for number in range(8):
        tmux.session(f"shell-{number}")
    tmux.agent("earlier", "run: make")
    await option(phone, "earlier", 1).wait_for()
    await phone.get_by_role("radio", name="Idle").check()
    await expect(card(phone, "earlier")).to_have_count(0)

    tmux.agent("later", "run: make")

    await expect(option(phone, "later", 1)).to_be_visible()
    await expect(card(phone, "earlier")).to_have_count(0)


@pytest.mark.parametrize("device", [PHONE, LANDSCAPE], ids=["upright", "on its side"])
async def test_the_count_stays_in_view_and_leads_to_the_question(tmux, open_page, device):
    for number in range(20):
        tmux.session(f"shell-{number}")
    tmux.agent("billing", "run: make")
    page = await open_page(device)
    await option(page, "billing", 1).wait_for()
    await card(page, "shell-9").scroll_into_view_if_needed()
    count = page.get_by_role("button", name="1 question")
    await expect(count).to_be_in_viewport()

    await count.tap()

    await expect(card(page, "billing").locator(".subject")).to_be_in_viewport()


async def test_the_terminal_tells_of_a_question_elsewhere_and_leads_to_it(tmux, phone):
    tmux.session("shell")
    await zoom(phone, "shell")
    tmux.agent("billing", "run: make")

    await phone.get_by_role("button", name="billing asks").tap()

    await expect(phone.locator(".zoom")).to_have_count(0)
    await expect(card(phone, "billing")).to_be_focused()


async def test_in_the_terminal_a_message_is_kept_from_a_dialog_that_opened_meanwhile(tmux, server, phone):
    agent = tmux.agent("billing")
    await server.card("billing", accepts_text=True)
    await zoom(phone, "billing")
    await compose(phone).fill("do not deploy")
    await make_it_ask(tmux, agent)
    await expect(phone.locator(".zoom-bar .label")).to_have_text("Asking")

    await control(phone, "Send").tap()

    await expect(phone.locator(".toast")).to_contain_text("nothing was sent")
    await expect(compose(phone)).to_have_value("do not deploy")
    assert agent.answers == []


async def test_in_the_terminal_a_message_to_an_agent_goes_through_the_guard(tmux, server, phone):
    agent = tmux.agent("billing")
    await server.card("billing", accepts_text=True)
    await zoom(phone, "billing")
    await compose(phone).fill("explain")

    async with phone.expect_request("**/reply"):
        await control(phone, "Send").tap()

    await expect(compose(phone)).to_have_value("")
    assert await eventually(lambda: agent.prompts) == ["explain"]


async def test_in_the_terminal_a_digit_answers_one_dialog_with_that_option(tmux, phone):
    agent = tmux.agent("billing", "run both scripts")
    await option(phone, "billing", 1).wait_for()
    await zoom(phone, "billing")
    await compose(phone).fill("2")

    await control(phone, "Send").tap()

    await expect(rows(phone)).to_contain_text("npm run deploy")
    assert agent.answers == [("npm run lint", 2)]
    assert "\r" not in agent.received


async def test_in_the_terminal_a_secret_is_dropped_when_its_prompt_goes(tmux, phone):
    pane = tmux.session("sudo")
    tmux.type(pane, "read -s -p 'Password: '")
    await zoom(phone, "sudo")
    await expect(compose(phone)).to_have_attribute("placeholder", "Hidden, and never stored")
    await compose(phone).fill("hunter22")

    tmux("send-keys", "-t", pane, "C-c")

    await expect(compose(phone)).to_have_value("")
    assert "hunter" not in await phone.evaluate(STORED)
