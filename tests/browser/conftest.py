import pytest
from playwright.async_api import expect

from tests.browser.pages import DESKTOP, PHONE, chromium, new_page, pair, unexpected_errors
from tests.harness.board import running_board

expect.set_options(timeout=20_000)


@pytest.fixture
async def browser():
    async with chromium() as launched:
        yield launched


@pytest.fixture
async def open_page(server, browser):
    """Opens a paired page, given Playwright's context options (`service_workers="allow"` for the worker).

    The test fails on any console error or CSP violation that `allow_errors` did not announce.
    """
    pages = []

    async def opener(device=PHONE, *, paired=True, url=None, **options):
        pages.append(page := await new_page(browser, **{**device, **options}))
        if paired:
            await pair(page, url or f"{server.url}/", await server.code())
        return page

    yield opener
    errors = [error for page in pages for error in unexpected_errors(page)]
    for page in pages:
        await page.context.close()
    assert not errors


@pytest.fixture
async def phone(open_page):
    return await open_page(PHONE)


@pytest.fixture
async def desktop(open_page):
    return await open_page(DESKTOP)


@pytest.fixture
async def board(tmux):
    """A file that uses it also makes `server` this board's."""
    async with running_board(tmux) as running:
        yield running
