"""Lost responses, dead sockets and servers that do not answer."""

from playwright.async_api import expect

from tests.browser.pages import allow_errors, card, open_card, option
from tests.browser.relay import relay_to
from tests.harness.waiting import eventually


async def test_a_reply_whose_response_was_lost_is_reported_as_sent(tmux, phone):
    allow_errors(phone, "ERR_FAILED")
    agent = tmux.agent("billing", "run both scripts")

    async def lose_the_response(route):
        await route.fetch()
        await route.abort()

    await phone.route("**/reply", lose_the_response)
    await option(phone, "billing", 1).tap()

    await expect(card(phone, "billing").locator(".progress")).to_have_text("Sent")
    assert agent.received == "1"


async def test_a_reply_that_never_arrived_is_not_sent_and_its_late_copy_is_refused(tmux, server, phone):
    allow_errors(phone, "ERR_FAILED")
    agent = tmux.agent("billing", "run both scripts")
    await phone.route("**/reply", lambda route: route.abort())

    async with phone.expect_request("**/reply") as lost:
        await option(phone, "billing", 1).tap()
    await expect(card(phone, "billing")).to_contain_text("Not sent")

    request = await lost.value
    token = request.headers["authorization"].removeprefix("Bearer ")
    key = {"Idempotency-Key": request.headers["idempotency-key"]}
    late = await server.call(
        "POST", request.url.removeprefix(server.url), request.post_data_json, headers=key, token=token
    )
    assert late.status in range(400, 500)
    assert agent.received == ""


async def test_a_reply_under_way_when_the_app_closed_is_settled_at_the_next_start(tmux, phone):
    tmux.agent("billing", "run both scripts")
    await expect(option(phone, "billing", 1)).to_be_visible()
    await phone.evaluate("window.fetch = () => new Promise(() => {}); 0")
    await option(phone, "billing", 1).tap()
    await expect(card(phone, "billing")).to_contain_text("Sending…")
    url, context = phone.url, phone.context
    await phone.close()

    reopened = await context.new_page()
    await reopened.goto(url)

    await expect(card(reopened, "billing")).to_contain_text("Not sent")


async def test_a_silent_network_marks_the_sheet_stale_and_disables_answering(tmux, server, open_page):
    agent = tmux.agent("billing", "run both scripts")
    async with relay_to(server) as relay:
        phone = await open_page(url=f"{relay.url}/")
        allow_errors(phone, "WebSocket")
        await expect(option(phone, "billing", 1)).to_be_enabled()

        relay.flowing.clear()
        await expect(phone.locator(".stale-banner")).to_contain_text("Reconnecting")
        await expect(phone.locator(".stale-banner")).to_be_visible()
        await expect(option(phone, "billing", 1)).to_be_disabled()
        await option(phone, "billing", 1).tap(force=True)
        relay.flowing.set()

        await expect(phone.locator(".stale-banner")).to_be_hidden()
        await option(phone, "billing", 3).tap()
        assert await eventually(lambda: agent.answers) == [("npm run lint", 3)]


async def test_a_token_refused_for_arriving_late_is_kept(tmux, phone):
    tmux.session("shell")
    stalled = []

    async def stall_the_first(socket):
        if stalled:
            socket.connect_to_server()
        else:
            stalled.append(socket)

    await phone.route_web_socket("**/api/live", stall_the_first)
    await phone.reload()
    await eventually(lambda: stalled)
    await stalled[0].close(code=4408)

    await expect(card(phone, "shell")).to_be_visible()


async def test_text_outlives_a_restart_of_the_server(tmux, server, phone):
    allow_errors(phone, "WebSocket", "ERR_")
    agent = tmux.agent("docs")
    await expect(card(phone, "docs")).to_have_attribute("data-state", "wait")
    box = (await open_card(phone, "docs")).get_by_role("textbox")
    await box.fill("carry on")

    await server.stop()
    await expect(phone.get_by_role("button", name="Send")).to_be_disabled()
    await server.start()

    await expect(phone.get_by_role("button", name="Send")).to_be_enabled()
    await expect(box).to_have_value("carry on")
    assert agent.received == ""


async def test_a_tmux_that_does_not_answer_is_named_and_its_cards_are_old(tmux, phone):
    tmux.agent("billing", "run both scripts")
    await expect(option(phone, "billing", 1)).to_be_enabled()

    thaw = tmux.freeze()
    try:
        await expect(card(phone, "billing").locator(".age")).to_contain_text("old", timeout=40_000)
        await expect(phone.locator(".problems")).to_contain_text("is not answering")
        await expect(option(phone, "billing", 1)).to_be_disabled()
    finally:
        thaw()

    await expect(option(phone, "billing", 1)).to_be_enabled(timeout=40_000)
