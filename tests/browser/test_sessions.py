"""Starting, renaming and ending sessions, sending files and reading receipts, from the app."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.pages import allow_errors, card, open_card, option, serious_accessibility_faults
from tests.harness.server import Server, write_config
from tests.harness.sshd import SshBox
from tests.harness.waiting import eventually
from vigilo.receipts import Receipt, Receipts
from vigilo.uploads import SIZE_LIMIT

AGENT = [sys.executable, "-m", "vigilo.demo.agent", "--", "{prompt}"]
PASTE = """(field) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File(["pasted"], "image.png", { type: "image/png" }));
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


@pytest.fixture
def box(home):
    with SshBox(home) as running:
        yield running


@pytest.fixture
async def server(tmux, box, monkeypatch):
    monkeypatch.delenv("INVOCATION_ID", raising=False)
    write_config(f"[profiles.scripted]\ncommand = {json.dumps(AGENT)}\n{box.toml}")
    async with Server(tmux) as running:
        yield running


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def from_menu(page, name, action):
    await button(await open_card(page, name), "More").click()
    await button(page, action).click()


async def test_a_session_is_started_on_a_box_from_the_empty_sheet(phone, box):
    allow_errors(phone, "status of 422")
    (box.home / "shop").mkdir()
    await button(phone.locator(".empty"), "New session").click()
    await phone.get_by_role("radio", name="far").check()
    await phone.get_by_role("radio", name="shell").check()
    await expect(phone.get_by_label("First prompt")).to_be_hidden()
    await phone.get_by_role("radio", name="scripted").check()
    await phone.get_by_label("First prompt").fill("run both scripts")
    await phone.get_by_label("Folder", exact=True).fill("~/shpo")
    await button(phone, "Start").click()
    await expect(phone.get_by_role("alert")).to_contain_text("no folder '~/shpo' on far")
    assert await serious_accessibility_faults(phone) == []

    await phone.get_by_label("Folder", exact=True).fill("~/shop")
    await button(phone, "Start").click()
    await option(phone, "shop", 1).wait_for()
    assert box.tmux.value("shop", "session_path") == f"{box.home}/shop"

    await button(phone, "New session").click()
    await phone.get_by_role("radio", name="far").check()
    await expect(phone.get_by_label("Folder", exact=True)).to_have_value(f"{box.home}/shop")
    await expect(phone.get_by_label("First prompt")).to_have_value("")


async def test_a_session_is_renamed_and_ending_asks_first(phone, tmux):
    allow_errors(phone, "status of 409")
    tmux.session("work")
    tmux("new-window", "-d", "-t", "work")
    await from_menu(phone, "work", "Rename")
    await phone.get_by_label("New name").fill("<b>play")
    await phone.keyboard.press("Enter")
    await expect(phone.get_by_role("dialog")).to_have_count(0)

    await from_menu(phone, "<b>play", "End session")
    await button(phone, "Cancel").click()
    await from_menu(phone, "<b>play", "End session")
    await button(phone.get_by_role("dialog", name="End <b>play?"), "End session").click()
    await button(phone, "End all 2 panes").wait_for()
    assert tmux.value("<b>play", "session_windows") == "2"
    await button(phone, "End all 2 panes").click()
    await expect(phone.locator(".card")).to_have_count(0)
    assert not tmux("list-sessions", check=False)


async def test_picked_and_pasted_files_go_into_the_reply(phone, box):
    agent = box.tmux.agent("work")
    found = await open_card(phone, "work")
    field = found.get_by_label("Reply to work")
    await field.fill("compare")
    for size in (SIZE_LIMIT + 1, 10):
        async with phone.expect_file_chooser() as picker:
            await button(found, "Attach an image or file").click()
        await (await picker.value).set_files(
            {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": bytes(size)}
        )
        await expect(phone.get_by_role("alert")).to_contain_text("a.jpg is over 25 MB")

    async def typed(ending):
        return (await field.input_value()).endswith(ending)

    await eventually(lambda: typed(".jpg "))
    await field.evaluate(PASTE)
    await eventually(lambda: typed(".png "))
    await button(found, "Send").click()
    word, *paths = (await eventually(lambda: agent.prompts))[0].split()
    assert (word, [Path(path).read_bytes() for path in paths]) == ("compare", [bytes(10), b"pasted"])
    assert all(Path(path).is_relative_to(box.home) for path in paths)


async def test_a_slow_upload_can_be_cancelled(phone, tmux):
    tmux.agent("work")
    field = (await open_card(phone, "work")).get_by_label("Reply to work")
    abandoned = asyncio.Event()
    await phone.route("**/uploads?*", lambda route: None)
    phone.on("requestfailed", lambda request: abandoned.set())
    await field.evaluate(PASTE)
    await button(phone.get_by_role("dialog", name="Sending to work"), "Cancel").click()
    await abandoned.wait()
    await expect(field).to_have_value("")


async def test_receipts_show_what_was_done(phone, server, tmux):
    for number in range(120):
        old = Receipt(
            at=number, device="d", device_name="<i>", card=None, session=f"old-{number}", action="end"
        )
        Receipts(server.state).add(old)
    tmux.agent("billing", "run both scripts")
    question = await server.question("billing")
    for _ in range(2):
        await server.reply(question, option=1)
    await card(phone, "billing").wait_for()
    await button(phone, "Settings").click()
    await button(phone, "Show all receipts").click()
    rows = phone.get_by_role("dialog", name="Receipts").get_by_role("listitem")
    await expect(rows).to_have_count(100)
    await expect(rows.first).to_contain_text("billing · Option 1")
    await expect(rows.first).to_contain_text("refused as stale")
    assert await serious_accessibility_faults(phone) == []
    await button(phone, "Show older").click()
    await expect(rows).to_have_count(122)
    await expect(rows.last).to_contain_text("<i>")
