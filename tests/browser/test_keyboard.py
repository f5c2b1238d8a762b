"""The desktop's keys, and the zoom."""

from playwright.async_api import expect

from tests.browser.pages import card, open_card, option
from tests.harness.waiting import eventually


async def test_keys_move_between_cards_and_a_digit_answers_the_one_in_focus(tmux, desktop):
    tmux.session("a-shell")
    tmux.session("b-shell")
    agent = tmux.agent("billing", "run both scripts")
    await expect(desktop.locator(".card .name")).to_have_text(["billing", "a-shell", "b-shell"])

    await desktop.keyboard.press("3")  # no card has the focus yet
    for key, name in [("j", "billing"), ("ArrowRight", "a-shell"), ("j", "b-shell"), ("k", "a-shell")]:
        await desktop.keyboard.press(key)
        await expect(card(desktop, name)).to_be_focused()
    await desktop.keyboard.press("ArrowLeft")
    await expect(option(desktop, "billing", 1)).to_be_enabled()
    await desktop.keyboard.press("1")

    assert await eventually(lambda: agent.answers) == [("npm run lint", 1)]


async def test_a_held_digit_does_not_answer_the_next_question(tmux, desktop):
    agent = tmux.agent("billing", "run both scripts")
    await expect(option(desktop, "billing", 1)).to_be_enabled()
    await desktop.keyboard.press("j")
    await desktop.keyboard.down("1")
    await expect(card(desktop, "billing").locator(".subject")).to_contain_text("npm run deploy")
    await expect(option(desktop, "billing", 1)).to_be_enabled()

    await desktop.keyboard.down("1")
    await desktop.keyboard.up("1")
    await desktop.keyboard.press("3")

    await eventually(lambda: len(agent.answers) == 2)
    assert agent.answers == [("npm run lint", 1), ("npm run deploy", 3)]


async def test_elsewhere_a_digit_picks_a_shortcut_and_r_writes(tmux, server, desktop):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["go on", "commit it"]})
    agent = tmux.agent("docs")
    await expect(card(desktop, "docs")).to_have_attribute("data-state", "wait")
    await desktop.keyboard.press("j")
    await desktop.keyboard.press("r")
    await desktop.keyboard.type("1 more")
    await expect(desktop.get_by_role("button", name="Send")).to_be_enabled()
    await desktop.keyboard.press("Enter")
    await expect(card(desktop, "docs").locator(".label")).to_have_text("Finished")

    await desktop.keyboard.press("Escape")
    await expect(desktop.get_by_role("button", name="commit it")).to_be_enabled()
    await desktop.keyboard.press("2")

    await eventually(lambda: len(agent.prompts) == 2)
    assert agent.prompts == ["1 more", "commit it"]


async def test_a_question_mark_lists_the_keys(desktop):
    await desktop.keyboard.press("?")

    await expect(desktop.get_by_role("dialog", name="Keys")).to_contain_text("Open the terminal")


async def test_enter_zooms_and_escape_does_not_leave(tmux, desktop):
    tmux.session("shell")
    await card(desktop, "shell").wait_for()
    await desktop.keyboard.press("j")
    zoom = desktop.get_by_role("dialog", name="Terminal of shell")

    await desktop.keyboard.press("Enter")
    await expect(zoom.locator(".zoom-body > [inert]")).to_have_count(0)
    await expect(zoom).to_be_visible()
    await desktop.keyboard.press("Escape")
    assert await desktop.evaluate("history.state") == {"zoomed": True}
    await desktop.keyboard.press("Control+.")

    await expect(zoom).to_have_count(0)
    await expect(card(desktop, "shell")).to_be_focused()


async def test_a_tapped_screen_grows_from_its_place_and_back_returns(tmux, phone):
    tmux.session("a-shell")
    tmux.session("b-shell")
    await expect(phone.locator(".rows")).to_contain_text(["dev@box", "dev@box"])
    small = await card(phone, "b-shell").locator(".screen").bounding_box()
    await phone.evaluate("""() => {
        const { animate } = Element.prototype;
        Element.prototype.animate = function (...rest) {
            const animation = animate.apply(this, rest);
            window.start ??= this.getBoundingClientRect().toJSON();
            return animation;
        };
    }""")

    await phone.get_by_role("button", name="Open the terminal of b-shell").tap()
    start = await eventually(lambda: phone.evaluate("window.start"))
    await phone.go_back()

    assert [round(start[side] - small[side]) for side in ("x", "y", "width", "height")] == [0] * 4
    await expect(phone.locator(".zoom")).to_have_count(0)
    await expect(card(phone, "b-shell")).to_be_visible()


async def test_the_rest_of_a_password_is_not_taken_for_keys_when_its_field_goes(tmux, desktop):
    pane = tmux.session("sudo")
    tmux.type(pane, "read -s -p 'Password: '")
    await expect(card(desktop, "sudo")).to_have_attribute("data-state", "wait")
    await (await open_card(desktop, "sudo")).get_by_label("Secret for sudo").fill("hun")
    tmux("send-keys", "-t", pane, "C-c")
    box = desktop.get_by_role("textbox", name="Reply to sudo")
    await expect(box).to_be_visible()

    await desktop.keyboard.type("jrest")

    await expect(box).to_have_value("")
    await expect(box).not_to_be_focused()
