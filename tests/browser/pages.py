"""Opening the app and finding things in it, for the tests, the benchmark and the screenshots."""

import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

ROOT = Path(__file__).parents[2]
PANES = ROOT / "fixtures" / "panes"
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1440, "height": 900}}

_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`))"""


@asynccontextmanager
async def chromium(*flags):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "the browser tests need chromium on PATH"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=flags)
        try:
            yield browser
        finally:
            await browser.close()


async def new_page(browser, **options):
    """A page on a device of its own, whose errors gather in `page.errors`."""
    context = await browser.new_context(**{"service_workers": "block", **options})
    context.set_default_timeout(20_000)
    await context.add_init_script(_REPORT_VIOLATIONS)
    page = await context.new_page()
    page.errors, page.allowed = [], []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(f"{error}\n{error.stack}"))
    return page


def allow_errors(page, *patterns):
    """Expect console errors that match. Chromium logs one for each refused request, as "status of 409"."""
    page.allowed += patterns


def unexpected_errors(page):
    return [text for text in page.errors if not any(re.search(pattern, text) for pattern in page.allowed)]


async def pair(page, url, code):
    await page.goto(f"{url}#pair={code}")
    await page.get_by_role("button", name="Settings").wait_for()


def card(page, name):
    return page.locator(".card").filter(has=page.locator(".name").get_by_text(name, exact=True))


def option(page, name, number):
    """Playwright waits for it to stop being deaf before it taps."""
    return card(page, name).locator(f'.option[data-n="{number}"]')


async def open_card(page, name):
    """The card, opened if it is a tile."""
    found = card(page, name)
    if await found.locator(".title[aria-expanded]").get_attribute("aria-expanded") == "false":
        await found.locator(".title").click()
    await found.locator(".panel").wait_for()
    return found


async def serious_accessibility_faults(page):
    """What axe-core finds. It comes from `npm ci`."""
    await page.evaluate((ROOT / "node_modules" / "axe-core" / "axe.min.js").read_text())
    found = await page.evaluate("axe.run().then((result) => result.violations)")
    return [
        (fault["id"], [node["html"][:120] for node in fault["nodes"]])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]
