"""Installing, the offline shell, updates and path prefixes."""

import shutil

import pytest
from playwright.async_api import expect

from tests.browser.pages import ROOT, allow_errors, card, option
from tests.browser.relay import relay_to
from tests.harness.server import VIGILO
from tests.harness.waiting import eventually

CACHED = """async () => {
    const shells = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    return Promise.all(shells.map(async (shell) => (await shell.keys()).map(({ url }) => url)));
}"""


async def controlled(page):
    await eventually(lambda: page.evaluate("navigator.serviceWorker.controller?.state === 'activated'"))


async def test_the_manifest_is_valid_and_its_icons_have_their_stated_sizes(server, phone):
    session = await phone.context.new_cdp_session(phone)
    assert (await session.send("Page.getAppManifest"))["errors"] == []
    manifest = (await server.call("GET", "/manifest.json")).json
    apple = await phone.locator("link[rel=apple-touch-icon]").get_attribute("href")
    icons = {icon["src"]: icon["sizes"] for icon in manifest["icons"] if icon["type"] == "image/png"}
    measure = """async (src) => {
        const { width, height } = await createImageBitmap(await (await fetch(src)).blob());
        return `${width}x${height}`;
    }"""

    for source, size in {**icons, apple: "180x180"}.items():
        assert await phone.evaluate(measure, source) == size
    assert "maskable" in [icon.get("purpose") for icon in manifest["icons"]]


async def test_offline_the_shell_opens_with_no_pane_content(tmux, server, open_page):
    tmux.agent("billing", "run both scripts")
    phone = await open_page(service_workers="allow")
    allow_errors(phone, "WebSocket", "ERR_")
    await card(phone, "billing").get_by_role("button", name="Read more").tap()
    await expect(phone.locator(".history")).to_contain_text("npm run lint")
    await controlled(phone)

    await server.stop()
    await phone.reload()

    await expect(phone.locator(".empty")).to_contain_text("Cannot reach vigilō")
    [urls] = await phone.evaluate(CACHED)
    assert all((ROOT / "static" / url.removeprefix(f"{server.url}/")).exists() for url in urls)
    assert "npm run" not in await phone.evaluate("JSON.stringify(localStorage) + document.body.textContent")


async def test_a_new_version_takes_over_by_itself(home, server, open_page):
    phone = await open_page(service_workers="allow")
    allow_errors(phone, "WebSocket", "ERR_")
    await controlled(phone)
    upgraded = shutil.copytree(ROOT / "server", home / "upgraded" / "vigilo", ignore=lambda *_: ["systemd"])
    with (upgraded / "static" / "main.js").open("a") as main:
        main.write('document.body.dataset.version = "next";')

    await server.stop()
    server.command[: len(VIGILO)] = ["env", f"PYTHONPATH={upgraded.parent}", *VIGILO]
    await server.start()

    await expect(phone.locator("body")).to_have_attribute("data-version", "next")
    assert len(await phone.evaluate(CACHED)) == 1


@pytest.mark.parametrize("ending", ["/", ""], ids=["slash", "no slash"])
async def test_it_works_under_a_path_prefix(tmux, server, open_page, ending):
    agent = tmux.agent("billing", "run: make")
    async with relay_to(server, "/app") as relay:
        phone = await open_page(url=relay.url + ending, service_workers="allow")
        await phone.reload()
        await controlled(phone)
        paths = []
        phone.on("request", lambda request: paths.append(request.url))
        await phone.reload()

        await option(phone, "billing", 1).tap()

        assert await eventually(lambda: agent.answers) == [("make", 1)]
        assert [url for url in [phone.url, *paths] if not url.startswith(f"{relay.url}/")] == []
        await phone.goto("about:blank")
