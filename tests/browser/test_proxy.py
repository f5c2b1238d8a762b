"""Chromium on the far side of a TLS proxy that behaves as `tailscale serve` does."""

import pytest
from playwright.async_api import expect

from tests.browser.pages import allow_errors, card, chromium, option
from tests.browser.test_terminal import rows, send, zoom
from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.host.box import HOST
from tests.host.fixtures import box, new_pairing, proxy

__all__ = ["box", "proxy"]


@pytest.fixture
async def browser():
    """It finds the made-up tailnet name on loopback, and no other name at all."""
    names = f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    async with chromium(names, "--no-proxy-server", "--ignore-certificate-errors") as launched:
        yield launched


@pytest.fixture
async def server(box, tmux):
    async with Server(tmux, "--unix-socket", box.web_socket) as running:
        yield running


async def open_link(open_page, change=lambda link: link, **options):
    page = await open_page(paired=False, **options)
    await page.goto(change((await new_pairing())["url"]))
    await page.get_by_role("button", name="Settings").wait_for()
    return page


async def answer_a_question(page, tmux, proxy):
    agent = tmux.agent("billing", "run: npm run deploy")
    await option(page, "billing", 1).click()
    await eventually(lambda: agent.answers)
    assert [chosen for _, chosen in agent.answers] == [1]
    assert "/api/live" in proxy.sockets


@pytest.mark.parametrize("path", ["/", "/vigilo"])
@pytest.mark.parametrize("target", ["unix", "tcp"])
async def test_a_phone_pairs_watches_and_answers(box, proxy, server, tmux, open_page, target, path):
    box.serve(f"unix:{box.web_socket}" if target == "unix" else server.port, proxy.port, path)
    page = await open_link(open_page, service_workers="allow")
    await answer_a_question(page, tmux, proxy)
    scope = await page.evaluate("navigator.serviceWorker.ready.then((worker) => worker.scope)")
    assert scope == page.url == f"{proxy.origin}{path.rstrip('/')}/"


@pytest.mark.parametrize("target", ["unix", "tcp"])
async def test_the_terminal_works_under_a_prefix(box, proxy, server, tmux, open_page, target):
    box.serve(f"unix:{box.web_socket}" if target == "unix" else server.port, proxy.port, "/vigilo")
    tmux.session("work")
    page = await open_link(open_page)
    await zoom(page, "work")
    await send(page, "echo through-$((6 * 7))")
    await expect(rows(page)).to_contain_text("through-42")
    assert any(path.endswith("/terminal") for path in proxy.sockets)


async def test_a_prefix_typed_without_its_slash_works(box, proxy, server, tmux, open_page):
    box.serve(server.port, proxy.port, "/vigilo")
    page = await open_link(open_page, lambda link: link.replace("/#", "#"))
    allow_errors(page, "status of 404")  # Chromium preloads before the page has corrected its address
    await answer_a_question(page, tmux, proxy)


async def test_a_tagged_node_has_no_login_and_pairs_all_the_same(box, proxy, server, tmux, open_page):
    box.serve(f"unix:{box.web_socket}", proxy.port)
    proxy.login = None
    await answer_a_question(await open_link(open_page), tmux, proxy)
    assert [each["login"] for each in (await server.call("GET", "/api/devices")).json["devices"]] == [
        None,
        None,
    ]


async def test_under_another_login_a_paired_phone_is_shown_nothing(box, proxy, server, tmux, open_page):
    box.serve(server.port, proxy.port)
    tmux.session("private")
    page = await open_link(open_page)
    await expect(card(page, "private")).to_be_visible()
    allow_errors(page, "status of 403")
    proxy.login = "guest@example.com"
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    async with page.expect_websocket() as opened:
        await page.reload()
    await eventually((await opened.value).is_closed)
    assert not frames
    await expect(card(page, "private")).to_have_count(0)
    await expect(page.get_by_text("Paired under another login")).to_be_visible()

    await page.goto(f"{proxy.origin}/#pair={await server.code()}")
    await expect(card(page, "private")).to_be_visible()


async def test_through_funnel_not_even_the_page_loads(box, proxy, server, open_page):
    box.serve(server.port, proxy.port, funnel=True)
    proxy.funnel = True
    page = await open_page(paired=False)
    allow_errors(page, "status of 403", "Content Security Policy")
    response = await page.goto(proxy.origin)
    assert (response.status, (await response.json())["error"]) == (403, "funnel")


async def test_the_sheet_comes_back_after_a_restart_behind_the_proxy(box, proxy, server, tmux, open_page):
    box.serve(f"unix:{box.web_socket}", proxy.port)
    page = await open_link(open_page)
    allow_errors(page, "502")
    await server.stop()
    await server.start()
    await answer_a_question(page, tmux, proxy)
