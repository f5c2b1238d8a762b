"""The app's first load, how soon it notices a dead socket, and its longest task on a slowed CPU."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable

from playwright.async_api import Browser, Page, expect

from benchmarks.load import private_tmux, standard_load
from tests.browser.pages import DESKTOP, PHONE, card, chromium, new_page, pair
from tests.browser.relay import relay_to
from tests.harness.server import Server

CARDS, BUSY, SECONDS, SLOWDOWN = 50, 20, 10, 4
TIMELINE = ["disabled-by-default-devtools.timeline", "devtools.timeline"]
SCROLL = """(seconds) => new Promise((done) => {
    const end = performance.now() + seconds * 1000;
    let step = 24;
    (function move() {
        const before = scrollY;
        scrollBy(0, step);
        if (scrollY === before) step = -step;
        performance.now() < end ? requestAnimationFrame(move) : done();
    })();
})"""
TRANSFERRED = """performance.getEntries().filter((entry) => "encodedBodySize" in entry)
    .map((entry) => entry.encodedBodySize)"""


async def paired_page(browser: Browser, server: Server, device: dict, url: str | None = None) -> Page:
    page = await new_page(browser, **device)
    await pair(page, f"{url or server.url}/", await server.code())
    return page


async def first_load(browser: Browser, server: Server) -> dict:
    """What a paired device with an empty cache fetches."""
    paired = await paired_page(browser, server, PHONE)
    page = await new_page(browser, **PHONE, storage_state=await paired.context.storage_state())
    await paired.context.close()
    await page.goto(server.url, wait_until="networkidle")
    sizes = await page.evaluate(TRANSFERRED)
    await page.context.close()
    return {"compressed_kb": round(sum(sizes) / 1000, 1), "requests": len(sizes)}


async def seconds_to_notice_silence(browser: Browser, server: Server) -> float:
    async with relay_to(server) as relay:
        page = await paired_page(browser, server, PHONE, relay.url)
        times = []
        for _ in range(3):
            await page.locator("body:not(.stale) .empty h2").wait_for()
            relay.flowing.clear()
            began = time.monotonic()
            while not await page.evaluate("document.body.classList.contains('stale')"):
                await asyncio.sleep(0.02)
            times.append(time.monotonic() - began)
            relay.flowing.set()
        await page.context.close()
    return round(max(times), 2)


async def tasks_during(browser: Browser, page: Page, work: Callable[[], Awaitable]) -> dict:
    await browser.start_tracing(page=page, categories=TIMELINE)
    await work()
    events = json.loads(await browser.stop_tracing())["traceEvents"]
    main = {(event["pid"], event["tid"]) for event in events if event["name"] == "FunctionCall"}
    tasks = [event for event in events if event["name"] == "RunTask" and (event["pid"], event["tid"]) in main]
    figures = {"tasks": len(tasks)}
    # The slowdown spins on the page's own thread, so CPU time includes it, and leaves out a busy machine.
    for clock, field in (("cpu", "tdur"), ("wall", "dur")):
        lengths = [task.get(field, 0) / 1000 for task in tasks]
        figures[f"longest_{clock}_ms"] = round(max(lengths))
        figures[f"over_50_{clock}"] = sum(length > 50 for length in lengths)
    return figures


async def longest_tasks(browser: Browser, server: Server, device: dict) -> dict:
    page = await paired_page(browser, server, device)
    await expect(page.locator(".card[data-state]")).to_have_count(CARDS, timeout=60_000)
    session = await page.context.new_cdp_session(page)
    await session.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    scrolling = await tasks_during(browser, page, lambda: page.evaluate(SCROLL, SECONDS))
    await card(page, "busy-0").evaluate("(card) => card.scrollIntoView()")
    updating = await tasks_during(browser, page, lambda: asyncio.sleep(SECONDS))
    await page.context.close()
    return {"scrolling": scrolling, "updating": updating}


async def measure() -> dict:
    figures = {}
    async with chromium() as browser:
        with private_tmux() as tmux:
            async with Server(tmux) as server:
                figures["first_load"] = await first_load(browser, server)
                figures["silence_noticed_s"] = await seconds_to_notice_silence(browser, server)
        with standard_load(CARDS, BUSY) as tmux:
            async with Server(tmux) as server:
                for name, device in (("phone", PHONE), ("desktop", DESKTOP)):
                    figures[name] = await longest_tasks(browser, server, device)
    return figures
