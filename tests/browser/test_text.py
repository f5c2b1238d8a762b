"""Shortcuts, free text, drafts and secrets."""

import sys

from playwright.async_api import expect

from tests.browser.pages import allow_errors, card, open_card
from tests.harness.waiting import eventually

PASSWORD_PROMPT = "import getpass; print('got', len(getpass.getpass('Password: '))); input()"


async def reply_box(page, name):
    await expect(card(page, name)).to_have_attribute("data-state", "wait")
    return (await open_card(page, name)).get_by_role("textbox")


async def test_several_lines_arrive_as_one_message_and_leave_the_box_empty(tmux, phone):
    agent = tmux.agent("docs")
    box = await reply_box(phone, "docs")
    await box.fill("first")
    await box.press("Enter")
    await box.press_sequentially("second")

    await phone.get_by_role("button", name="Send").tap()

    assert await eventually(lambda: agent.prompts) == ["first\nsecond"]
    await expect(box).to_have_value("")


async def test_a_shortcut_is_sent_with_one_tap_and_leaves_half_typed_text(tmux, server, phone):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["go on", "explain"]})
    agent = tmux.agent("docs")
    box = await reply_box(phone, "docs")
    await box.fill("explain the other thing")

    await phone.get_by_role("button", name="explain").tap()

    await expect(card(phone, "docs").locator(".progress")).to_have_text("Sent")
    assert await eventually(lambda: agent.prompts) == ["explain"]
    await expect(box).to_have_value("explain the other thing")


async def test_a_double_tap_sends_a_message_once(tmux, server, phone):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["go on"]})
    agent = tmux.agent("docs")
    await reply_box(phone, "docs")
    shortcut = phone.get_by_role("button", name="go on")
    await expect(shortcut).to_be_enabled()

    await shortcut.evaluate("(button) => { button.click(); button.click() }")

    await expect(card(phone, "docs").locator(".label")).to_have_text("Finished")
    assert agent.prompts == ["go on"]


async def test_at_a_shell_a_shortcut_is_only_put_in_the_box(tmux, server, phone):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["yes"]})
    pane = tmux.session("shell")
    await expect(card(phone, "shell")).to_have_attribute("data-state", "idle")
    shell = await open_card(phone, "shell")

    await shell.get_by_role("button", name="yes").tap()

    await expect(shell.get_by_role("textbox")).to_have_value("yes")
    assert "yes" not in tmux.screen(pane)


async def test_half_typed_text_outlives_updates_and_the_app_closing(tmux, phone):
    agent = tmux.agent("docs")
    box = await reply_box(phone, "docs")
    await box.fill("half a thou")

    tmux.type(agent.pane, "stream")
    await eventually(lambda: tmux("send-keys", "-t", agent.pane, "Enter") or agent.prompts)
    await expect(card(phone, "docs").locator(".rows")).to_contain_text("batch 12")
    await expect(box).to_be_focused()
    await phone.reload()

    await expect(await reply_box(phone, "docs")).to_have_value("half a thou")


async def test_text_begun_for_one_prompt_is_kept_from_the_next(tmux, server, phone):
    allow_errors(phone, "status of 409")
    pane = tmux.session(
        "ask", "bash", "-c", "read -p 'Your name: ' a; read -p 'Folder to delete: ' b; sleep 99"
    )
    await server.card("ask", accepts_text=True)
    box = (await open_card(phone, "ask")).get_by_role("textbox")
    await box.fill("ann")
    tmux.type(pane, "bob")
    await expect(card(phone, "ask").locator(".rows")).to_contain_text("Folder to delete")

    await phone.get_by_role("button", name="Send").tap()

    await expect(card(phone, "ask")).to_contain_text("The screen changed, so nothing was sent")
    await expect(box).to_have_value("ann")
    assert "ann" not in tmux.screen(pane)
    await phone.get_by_role("button", name="Send").tap()
    await tmux.shows(pane, "delete: ann")


async def test_a_draft_in_the_pane_is_shown_and_the_person_chooses(tmux, phone):
    agent = tmux.agent("docs")
    box = await reply_box(phone, "docs")
    tmux("send-keys", "-t", agent.pane, "-l", "typed at the desk")
    await expect(phone.locator(".pane-draft")).to_contain_text("typed at the desk")
    await box.fill("from the phone")

    await phone.get_by_role("button", name="Send").tap()
    await phone.get_by_role("button", name="Replace it").tap()

    assert await eventually(lambda: agent.prompts) == ["from the phone"]
    await expect(box).to_have_value("")


async def test_a_secret_is_masked_and_never_stored(tmux, phone):
    pane = tmux.session("sudo", sys.executable, "-c", PASSWORD_PROMPT)
    await expect(card(phone, "sudo")).to_have_attribute("data-state", "wait")
    field = (await open_card(phone, "sudo")).get_by_label("Secret for sudo")
    await field.fill("hunter22")

    await expect(field).to_have_attribute("type", "password")
    assert "hunter" not in await phone.evaluate("JSON.stringify([localStorage, sessionStorage])")
    await phone.get_by_role("button", name="Send").tap()

    await tmux.shows(pane, "got 8")
    await expect(phone.locator("input[type=password]")).to_have_value("")


async def test_a_secret_is_dropped_when_its_prompt_goes(tmux, phone):
    pane = tmux.session("sudo")
    tmux.type(pane, "read -s -p 'Password: '")
    await expect(card(phone, "sudo")).to_have_attribute("data-state", "wait")
    sudo = await open_card(phone, "sudo")
    await sudo.get_by_label("Secret for sudo").fill("hunter22")

    tmux("send-keys", "-t", pane, "C-c")

    await expect(sudo.get_by_role("textbox", name="Reply to sudo")).to_have_value("")
    await expect(sudo.locator("input[type=password]")).to_have_value("")
