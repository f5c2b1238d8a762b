"""The seams through which a feature plugs in."""

from playwright.async_api import expect

from tests.browser.pages import card, open_card, option
from tests.harness.waiting import eventually

FEATURE = """async () => {
    const registry = await import("./core/registry.js");
    const { h, ICONS } = await import("./core/dom.js");
    const { onTopic } = await import("./core/store.js");
    const { embedCard } = await import("./sheet/views.js");
    const view = (render) => async () => ({ render });
    const item = h("span");
    registry.addHeaderItem(item);
    onTopic("shortcuts", (texts) => (item.textContent = `topic: ${texts}`));
    registry.addCardChip((card) => ({ text: `chip of ${card.name}` }));
    registry.addCardAction(() => ({ label: "Fail", run: () => Promise.reject(new Error("It failed")) }));
    registry.addEmptyAction({ label: "Begin", run() {} });
    registry.addSettingsSection({ title: "Extra", load: view((into) => into.append("more settings")) });
    registry.addReplyTool({
        label: "Stamp", icon: ICONS.plus, run: (box) => box.insert("stamp "),
        onFiles: ([file], box) => box.insert(file.name),
    });
    window.tab = registry.addTab({ label: "Elsewhere", load: view((into) => {
        const { element, close } = embedCard(window.embedded);
        into.append(element);
        return close;
    }) });
}"""
PASTE_FILE = """(box) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["x"], "shot.png"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


async def test_a_feature_adds_to_the_header_cards_reply_box_and_settings(tmux, server, phone):
    no_others = {"body": "export const features = [];", "content_type": "text/javascript"}
    await phone.route("**/features.js", lambda route: route.fulfill(**no_others))
    await phone.reload()
    await phone.evaluate(FEATURE)
    await expect(phone.get_by_role("button", name="Begin")).to_be_visible()
    await server.call("PUT", "/api/shortcuts", {"shortcuts": ["hello"]})
    await expect(phone.locator(".header")).to_contain_text("topic: hello")
    tmux.session("shell")
    await expect(card(phone, "shell")).to_have_attribute("data-state", "idle")
    shell = await open_card(phone, "shell")
    await expect(shell).to_contain_text("chip of shell")

    await shell.get_by_role("button", name="Stamp").tap()
    await shell.get_by_role("textbox").evaluate(PASTE_FILE)
    await expect(shell.get_by_role("textbox")).to_have_value("stamp shot.png")

    await shell.get_by_role("button", name="More", exact=True).tap()
    await phone.get_by_role("button", name="Fail").tap()
    await expect(phone.locator(".toast")).to_have_text("It failed")

    await phone.get_by_role("button", name="Settings").tap()
    await expect(phone.get_by_role("region", name="Extra")).to_contain_text("more settings")


async def test_a_tab_shows_when_told_and_its_embedded_card_can_be_answered(tmux, server, phone):
    agent = tmux.agent("billing", "run: make")
    await expect(option(phone, "billing", 1)).to_be_visible()
    await phone.evaluate(FEATURE)
    await expect(phone.get_by_role("button", name="Elsewhere")).to_have_count(0)

    await phone.evaluate(
        "(id) => { window.embedded = id; tab.setVisible(true) }", (await server.card("billing"))["id"]
    )
    await phone.get_by_role("button", name="Elsewhere").tap()
    await phone.locator('.tab-page .option[data-n="1"]').tap()

    assert await eventually(lambda: agent.answers) == [("make", 1)]
    await phone.evaluate("tab.setVisible(false)")
    await expect(card(phone, "billing")).to_be_visible()
