"""Pairing, devices and shortcuts."""

from playwright.async_api import expect

from tests.browser.pages import allow_errors, card, open_card, pair
from tests.harness.server import write_config
from tests.harness.waiting import eventually


async def test_a_link_pairs_and_leaves_no_code_in_the_address(server, phone):
    assert phone.url == f"{server.url}/"
    assert len((await server.call("GET", "/api/devices")).json["devices"]) == 2


async def test_a_typed_code_pairs_after_a_wrong_one(server, open_page):
    page = await open_page(paired=False)
    allow_errors(page, "status of 40")
    code = await server.code()
    await page.goto(server.url)
    await page.get_by_label("Pairing code").fill("WRONG")
    await page.get_by_role("button", name="Pair").tap()
    await expect(page.get_by_role("alert")).to_contain_text("code")

    await page.get_by_label("Pairing code").fill(f" {code.lower()} ")
    await page.get_by_label("Name of this device").fill("kitchen tablet")
    await page.get_by_role("button", name="Pair").tap()

    await expect(page.get_by_role("button", name="Settings")).to_be_visible()
    devices = (await server.call("GET", "/api/devices")).json["devices"]
    assert "kitchen tablet" in [device["name"] for device in devices]


async def test_a_qr_code_is_offered_for_an_address_that_a_phone_can_open(server, open_page):
    await server.stop()
    write_config('public_url = "https://box.example.org/"')
    await server.start()
    page = await open_page()

    await page.get_by_role("button", name="Settings").tap()
    await page.get_by_role("button", name="Add a device").tap()

    await expect(page.get_by_role("img", name="QR code")).to_be_visible()
    await expect(page.get_by_role("dialog", name="Add a device")).to_contain_text("https://box.example.org/")


async def test_one_device_adds_another_and_revokes_it(tmux, server, desktop, open_page):
    tmux.session("shell")
    await desktop.get_by_role("button", name="Settings").click()
    await desktop.get_by_role("button", name="Add a device").click()
    await expect(desktop.get_by_role("dialog", name="Add a device")).to_contain_text("vigilo setup")
    await expect(desktop.get_by_role("img", name="QR code")).to_have_count(0)
    lost = await open_page(paired=False, user_agent="iPhone Safari")
    await pair(lost, f"{server.url}/", await desktop.locator("p.code").inner_text())
    await (await open_card(lost, "shell")).get_by_role("textbox").fill("a private draft")
    await desktop.keyboard.press("Escape")

    await desktop.get_by_role("button", name="Revoke iPhone Safari").click()
    await desktop.get_by_role("button", name="Revoke", exact=True).click()

    await expect(lost.get_by_role("alert")).to_have_text("This device is no longer paired.")
    await expect(card(lost, "shell")).to_have_count(0)
    assert await lost.evaluate("Object.keys(localStorage)") == ["vigilo/revoked"]
    await expect(desktop.get_by_text("iPhone Safari")).to_have_count(0)


async def test_a_new_link_works_on_a_device_that_was_revoked_while_away(server, phone):
    allow_errors(phone, "status of 401")
    await phone.goto("about:blank")
    devices = (await server.call("GET", "/api/devices")).json["devices"]
    await server.call("DELETE", f"/api/devices/{next(each['id'] for each in devices if not each['current'])}")

    await pair(phone, f"{server.url}/", await server.code())

    await expect(phone.locator(".empty")).to_contain_text("tmux is not running")


async def test_shortcuts_are_added_edited_moved_and_removed(server, phone):
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["one", "two"]})

    async def stored(*texts):
        async def match():
            return (await server.call("GET", "/api/shortcuts")).json["shortcuts"] == list(texts)

        await eventually(match)

    await phone.get_by_role("button", name="Settings").tap()
    await phone.get_by_label("New shortcut").fill("three")
    await phone.get_by_role("button", name="Add", exact=True).tap()
    await phone.get_by_label("Shortcut 3", exact=True).fill("3")
    await phone.get_by_role("button", name="Move shortcut 3 up").tap()
    await stored("one", "3", "two")
    await expect(phone.get_by_label("Shortcut 3", exact=True)).to_have_value("two")
    await phone.get_by_role("button", name="Remove shortcut 1").tap()
    await stored("3", "two")
