"""Options, keys, and the rules that keep a tap from reaching a question that was not seen."""

import asyncio

from playwright.async_api import expect

from tests.browser.pages import PANES, allow_errors, card, open_card, option
from tests.harness.waiting import eventually

# Clicks an option in the very frame in which a subject first shows.
TAP_ON_SIGHT = """(subject) => new Promise((done) => {
    const look = () => {
        if (!document.querySelector(".subject")?.textContent.includes(subject)) return requestAnimationFrame(look);
        document.querySelector(".option").click();
        done();
    };
    look();
})"""


def replies_of(page):
    """The bodies of the replies that the page sends from now on."""
    bodies = []
    page.on("request", lambda sent: sent.url.endswith("/reply") and bodies.append(sent.post_data_json))
    return bodies


async def centre(locator):
    box = await locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def test_one_tap_answers_and_the_next_question_takes_its_place(tmux, phone):
    agent = tmux.agent("billing", "run both scripts")
    await expect(card(phone, "billing").locator(".subject")).to_contain_text("npm run lint")
    assert (await option(phone, "billing", 1).bounding_box())["height"] >= 44

    await option(phone, "billing", 1).tap()

    await expect(card(phone, "billing").locator(".subject")).to_contain_text("npm run deploy")
    assert agent.received == "1"
    assert agent.answers == [("npm run lint", 1)]


async def test_buttons_that_just_appeared_are_deaf(tmux, server, phone):
    sent = replies_of(phone)
    tapping = asyncio.ensure_future(phone.evaluate(TAP_ON_SIGHT, "npm run lint"))
    agent = tmux.agent("billing", "run both scripts")
    await tapping

    await option(phone, "billing", 3).tap()

    await eventually(lambda: agent.answers)
    assert [body["option"] for body in sent] == [3]


async def test_a_touch_begun_on_one_question_does_not_answer_the_next(tmux, phone):
    agent = tmux.agent("billing", "run both scripts")
    sent = replies_of(phone)
    await expect(option(phone, "billing", 1)).to_be_enabled()
    await option(phone, "billing", 1).dispatch_event("pointerdown")

    tmux("send-keys", "-t", agent.pane, "1")
    await expect(card(phone, "billing").locator(".subject")).to_contain_text("npm run deploy")
    await expect(option(phone, "billing", 1)).to_be_enabled()
    # A phone aims the click at whatever is under the finger when it lifts.
    await option(phone, "billing", 1).dispatch_event("pointerup")
    await option(phone, "billing", 1).dispatch_event("click", {"detail": 1})
    await option(phone, "billing", 3).tap()

    await eventually(lambda: len(agent.answers) == 2)
    assert [body["option"] for body in sent] == [3]


async def test_a_card_that_slides_under_the_finger_is_deaf(tmux, server, phone):
    tmux.agent("first", "run: make")
    await expect(option(phone, "first", 1)).to_be_enabled()
    await server.card("first", lambda card: card["since"] >= 2)
    agent = tmux.agent("second", "run: make install")
    await expect(option(phone, "second", 1)).to_be_enabled()
    sent = replies_of(phone)
    tapping = asyncio.ensure_future(
        phone.evaluate("""() => new Promise((done) => {
            const frame = (then) => requestAnimationFrame(() => setTimeout(then));
            const look = () => document.querySelector(".name").textContent !== "second"
                ? frame(look) : frame(() => done(document.querySelector(".option").click()));
            look();
        })""")
    )
    tmux("send-keys", "-t", "first", "3")
    await tapping

    await option(phone, "second", 3).tap()

    await eventually(lambda: agent.answers)
    assert [body["option"] for body in sent] == [3]


async def test_a_lasting_option_takes_a_second_tap_and_a_double_tap_is_not_one(tmux, phone):
    agent = tmux.agent("billing", "run: make")
    sent = replies_of(phone)
    lasting = option(phone, "billing", 2)
    await expect(lasting).to_be_enabled()

    await lasting.evaluate("(button) => { button.click(); button.click() }")
    await expect(lasting).to_contain_text("Tap again")
    await expect(lasting).to_be_enabled()
    assert sent == []
    await lasting.tap()

    assert await eventually(lambda: agent.answers) == [("make", 2)]


async def test_a_stale_answer_says_so_and_shows_the_new_question(tmux, server, phone):
    allow_errors(phone, "status of 409")
    agent = tmux.agent("billing", "run both scripts")

    async def answer_at_the_desk_first(route):
        tmux("send-keys", "-t", agent.pane, "1")
        await server.question("billing", "npm run deploy")
        await route.continue_()

    await phone.route("**/reply", answer_at_the_desk_first)
    await option(phone, "billing", 1).tap()

    await expect(card(phone, "billing")).to_contain_text("The question changed")
    await expect(card(phone, "billing").locator(".subject")).to_contain_text("npm run deploy")
    assert agent.answers == [("npm run lint", 1)]


async def test_a_reply_is_pending_until_its_echo_and_takes_no_second_tap(tmux, phone):
    agent = tmux.agent("billing", "run: make")
    sent, held = replies_of(phone), []
    await phone.route("**/reply", lambda route: held.append(route))

    await option(phone, "billing", 1).tap()
    await expect(card(phone, "billing")).to_contain_text("Sending…")
    await phone.touchscreen.tap(*await centre(option(phone, "billing", 1)))
    await (await eventually(lambda: held))[0].continue_()

    await expect(card(phone, "billing").locator(".progress")).to_have_text("Sent")
    assert (len(sent), agent.received) == (1, "1")


async def test_several_options_are_ticked_and_submitted(tmux, phone):
    agent = tmux.agent("shop", "pick features")
    for number in (1, 2, 3, 2):
        await option(phone, "shop", number).tap()
    assert agent.received == ""

    await phone.get_by_role("button", name="Submit").tap()

    assert (await eventually(lambda: agent.answers))[0][1] == "Authentication, Metrics"


async def test_an_option_that_needs_text_opens_the_box(tmux, phone):
    agent = tmux.agent("shop", "pick a database")
    await option(phone, "shop", 3).tap()
    await phone.get_by_role("textbox", name="Reply to shop").fill("DuckDB")

    await phone.get_by_role("button", name="Send").tap()

    await expect(card(phone, "shop").locator(".rows")).to_contain_text("Going with DuckDB")
    assert [answer["text"] for answer in agent.events("answer")] == ["DuckDB"]


async def test_ticks_go_along_with_an_answer_of_ones_own(tmux, phone):
    agent = tmux.agent("shop", "pick checks")
    await option(phone, "shop", 3).tap()
    await option(phone, "shop", 1).tap()
    await phone.get_by_role("textbox", name="Reply to shop").fill("Docs")

    await phone.get_by_role("button", name="Send").tap()

    assert (await eventually(lambda: agent.answers))[0][1].strip() == "Lint, Docs"


async def test_a_row_without_a_box_in_a_multi_select_is_an_answer_by_itself(tmux, phone):
    pane = tmux.replay("real", PANES / "claude" / "v21-90-multi-100x34.ansi")
    await expect(option(phone, "real", 1)).to_have_role("checkbox")
    await expect(option(phone, "real", 6)).to_have_role("button")

    async with phone.expect_response("**/reply") as replied:
        await option(phone, "real", 6).tap()

    response = await replied.value
    assert (response.status, response.request.post_data_json["option"]) == (200, 6), tmux.screen(pane)


async def test_enter_carries_the_highlight_that_was_seen(tmux, server, phone):
    agent = tmux.agent("shop", "pick a database")
    sent = replies_of(phone)
    await card(phone, "shop").get_by_role("button", name="More", exact=True).tap()
    await phone.get_by_role("button", name="Show the screen and keys").tap()

    await phone.get_by_role("button", name="Down").tap()
    await expect(phone.locator(".choice.selected")).to_contain_text("SQLite")
    await phone.get_by_role("button", name="Enter").tap()

    assert (await eventually(lambda: agent.answers))[0][1] == 2
    assert (sent[-1]["selected"], sent[-1]["checked"]) == (2, [])


async def test_a_working_agent_can_be_interrupted(tmux, server, phone):
    agent = tmux.agent("search", "keep working")
    await expect(card(phone, "search")).to_have_attribute("data-state", "work")

    await (await open_card(phone, "search")).get_by_role("button", name="Interrupt").tap()

    assert len(await eventually(lambda: agent.events("interrupt"))) == 1


async def test_a_real_dialog_shows_its_own_options(tmux, phone):
    tmux.replay("real", PANES / "claude" / "v21-ask-bash-rm-80x24.ansi")

    await expect(card(phone, "real").locator(".subject")).to_contain_text("rm -rf build")
    await expect(card(phone, "real").locator(".option .number")).to_have_text(["1", "2", "3", "4"])
    await expect(option(phone, "real", 2)).to_contain_text("always allow access")
