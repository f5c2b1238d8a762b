import gzip
import os

from playwright.async_api import expect

from tests.browser.pages import ROOT, card, serious_accessibility_faults
from tests.harness.server import run_cli
from tests.usage.samples import claude_line, codex_line, hook, seat_of, status


async def test_unused_it_shows_nothing_and_loads_under_2_kb(server, tmux, phone):
    tmux.session("billing")
    await card(phone, "billing").wait_for()
    await expect(phone.locator(".usage-item")).to_be_attached()
    await expect(phone.locator(".usage-item")).to_be_hidden()
    loaded = await phone.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    files = [ROOT / "static" / "usage" / url.rpartition("/")[2] for url in loaded if "/usage/" in url]
    assert 0 < sum(len(gzip.compress(file.read_bytes())) for file in files) < 2000


async def test_header_chip_and_details_follow_the_status_line(server, tmux, phone):
    env = {**os.environ, **seat_of(tmux, tmux.session("<b>billing"))}
    await hook(status(1.5, five_hour=30, seven_day=62), env=env)
    await expect(card(phone, "<b>billing").locator(".chips")).to_contain_text("≈$1.50 · 4% ctx")
    await expect(phone.locator(".usage-item > :visible")).to_have_text(["claude weekly 62%"])

    await phone.locator(".usage-item").click()
    details = phone.get_by_role("dialog", name="Usage")
    await expect(details.get_by_role("heading", name="<b>billing")).to_be_visible()
    await expect(details.locator(".row", has_text="Cost")).to_contain_text("Status line, estimated")
    await hook(status(2, five_hour=93, seven_day=62), env=env)
    await expect(details.locator(".row", has_text="5-hour")).to_contain_text("93% usedResets in 2h")
    assert await serious_accessibility_faults(phone) == []


async def test_the_link_of_a_push_shows_stale_and_unknown_and_forgets_a_folder(server, home, desktop):
    (folder := home / "logs").mkdir()
    (folder / "a.jsonl").write_text(codex_line(1234, at=1_700_000_000) + claude_line("m", usage={"new": 1}))
    await run_cli("usage", "allow", folder)
    await expect(desktop.locator(".usage-item")).to_contain_text("42% stale")
    await desktop.goto(f"{server.url}/#usage")
    details = desktop.get_by_role("dialog", name="Usage")
    await expect(details.locator("section", has_text="Claude tokens")).to_contain_text("Todayunknown")
    await expect(details.locator("section", has_text="Codex tokens")).to_contain_text("All1.23K")

    await details.get_by_role("button", name="Forget").click()
    await (
        desktop.get_by_role("dialog", name="Forget this folder?").get_by_role("button", name="Forget").click()
    )
    await expect(details).to_contain_text("No usage has been observed")
    await expect(desktop.locator(".usage-item")).to_be_hidden()
