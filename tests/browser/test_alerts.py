"""The app's side of alerts, with the real service worker.

Chromium can only subscribe with Google, so PushManager alone is replaced, by one that hands out
subscriptions of the local push service. What that service decrypts is delivered to the worker over DevTools.
"""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.pages import PHONE, allow_errors, card, pair, serious_accessibility_faults
from tests.harness.push import PushService, encode
from tests.harness.waiting import eventually

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_4 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1"
)
PUSH_MANAGER = """
const held = () => {
  const kept = JSON.parse(localStorage.getItem("subscription"));
  return kept && {
    endpoint: kept.json.endpoint,
    options: { applicationServerKey: new Uint8Array(kept.key).buffer },
    toJSON: () => kept.json,
    unsubscribe: async () => localStorage.removeItem("subscription"),
  };
};
PushManager.prototype.getSubscription = async () => held();
PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
  const key = [...applicationServerKey];
  if (!held()) localStorage.setItem("subscription", JSON.stringify({ key, json: await newSubscription(key) }));
  return held();
};
"""
# A script cannot tap the system's tray, and an event that it makes cannot be extended.
TAP = """async (action) => {
  const [notification] = await registration.getNotifications();
  const event = new NotificationEvent("notificationclick", { notification, action });
  let done;
  event.waitUntil = (work) => (done = work);
  WindowClient.prototype.focus = async () => {};
  dispatchEvent(event);
  await done;
}"""


class App:
    def __init__(self, page, service, url):
        self.page, self.service, self.url = page, service, url
        self.phones = []

    async def start(self, code):
        await self.page.context.expose_function("newSubscription", self._subscribe)
        await self.page.context.add_init_script(PUSH_MANAGER)
        await pair(self.page, f"{self.url}/", code)
        await self.page.get_by_role("button", name="Set up notifications").click()
        await self.press("Turn on notifications")
        await self.page.get_by_role("button", name="Send a test").wait_for()
        await self.press("Close")
        (self.worker,) = self.page.context.service_workers

    def _subscribe(self, key):
        self.phones.append(self.service.phone(encode(bytes(key))))
        return self.phones[-1].subscription

    async def press(self, name):
        await self.page.get_by_role("button", name=name, exact=True).click()

    async def deliver(self, data):
        session = await self.page.context.new_cdp_session(self.page)
        found = []
        session.on(
            "ServiceWorker.workerRegistrationUpdated", lambda event: found.extend(event["registrations"])
        )
        await session.send("ServiceWorker.enable")
        registration = (await eventually(lambda: found))[0]["registrationId"]
        shown = await self.worker.evaluate_handle(
            """() => ({ done: new Promise((done) => {
              const show = ServiceWorkerRegistration.prototype.showNotification;
              registration.showNotification = (...given) => show.apply(registration, given).then(done);
            }) })"""
        )
        await session.send(
            "ServiceWorker.deliverPushMessage",
            {"origin": self.url, "registrationId": registration, "data": data},
        )
        await asyncio.wait_for(shown.evaluate("(shown) => shown.done"), 20)

    async def receive(self):
        await self.deliver((await self.phones[-1].next()).raw.decode())

    async def tray(self, *wanted):
        async def matches():
            listed = "registration.getNotifications().then((all) => all.map((each) => `${each.title} ${each.body}`))"
            return sorted(await self.worker.evaluate(listed)) == sorted(wanted)

        await eventually(matches)


@pytest.fixture
async def app(server, open_page):
    """An app with notifications on. Its touches are dropped, or each would hold pushes back for 30 s."""
    async with PushService() as service:
        options = {"service_workers": "allow", "permissions": ["notifications"], "timezone_id": "Asia/Tokyo"}
        page = await open_page(paired=False, **options)
        await page.add_init_script(
            """const send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (data) { if (!data.includes('"touch"')) send.call(this, data); };"""
        )
        opened = App(page, service, server.url)
        await opened.start(await server.code())
        yield opened


async def test_a_push_shows_opens_its_card_and_clears_when_answered(tmux, server, app):
    tmux.agent("billing", "run: make")
    await app.receive()
    await app.tray("billing has a question")
    await app.press("Settings")
    await app.worker.evaluate(TAP, "")
    await expect(card(app.page, "billing")).to_be_focused()
    await app.tray()
    await app.deliver(app.phones[0].pushes[0].raw.decode())
    await app.tray("billing has a question")
    await server.reply(await server.question("billing"), option=3)
    await app.tray()


async def test_opening_the_app_clears_only_what_no_longer_applies(tmux, server, app):
    for name in ("answered", "open"):
        tmux.agent(name, "run: make")
        await app.receive()
    await app.page.goto("about:blank")
    await server.reply(await server.question("answered"), option=3)
    await app.tray("answered has a question", "open has a question")
    await app.page.goto(server.url)
    await app.tray("open has a question")


async def test_the_notification_mutes_and_the_card_unmutes(tmux, server, app):
    tmux.agent("billing", "run: make")
    await app.receive()
    await server.stop()
    allow_errors(app.page, "WebSocket", "ERR_CONNECTION", "fetching the script")
    await app.worker.evaluate(TAP, "mute")
    await app.tray("billing Could not mute it. Check your connection and Tailscale.")
    await server.start()
    await app.worker.evaluate(TAP, "mute")
    chip = card(app.page, "billing").get_by_text("muted")
    await expect(chip).to_be_visible()
    await card(app.page, "billing").get_by_role("button", name="More", exact=True).click()
    await app.press("Unmute")
    await expect(chip).to_be_hidden()
    await card(app.page, "billing").get_by_role("button", name="More", exact=True).click()
    await app.press("Mute until unmuted")
    await expect(chip).to_have_attribute("title", "Muted until you unmute it")


@pytest.mark.parametrize("data", ["", "not JSON", '{"notification": null}'])
async def test_any_push_shows_a_notification(app, data):
    await app.deliver(data)
    await app.tray("vigilō A session needs you.")


async def test_a_launch_sends_the_subscription_again_and_replaces_a_dead_one(server, app):
    async def devices():
        return [
            each["device"] for each in (await server.call("GET", "/api/push/status")).json["subscriptions"]
        ]

    token = await app.page.evaluate("localStorage.getItem('vigilo/token')")
    await server.call("DELETE", "/api/push/subscriptions", {}, token=token)
    await app.page.reload()
    await eventually(devices)
    assert len(app.phones) == 1
    app.phones[0].answers.append((410, {}))
    await server.call("POST", "/api/push/test", token=token)
    async with app.page.expect_response(
        lambda got: len(app.phones) == 2 and got.url.endswith("subscriptions")
    ):
        await app.page.reload()
    await server.call("POST", "/api/push/test", token=token)
    assert (len(app.phones[0].pushes), len(app.phones[1].pushes), len(await devices())) == (0, 1, 1)


async def test_settings_test_show_the_error_and_turn_off(server, app):
    await app.press("Settings")
    app.phones[0].answers.append((403, {}))
    await app.press("Send a test")
    error = app.page.get_by_text("The last notification failed. 127.0.0.1 answered 403")
    await expect(error).to_be_visible()
    assert await serious_accessibility_faults(app.page) == []
    await app.press("Send a test")
    await expect(error).to_be_hidden()
    await app.receive()
    await app.tray("vigilō Notifications work on this device.")
    await app.press("Turn off")
    await expect(app.page.get_by_role("button", name="Turn on notifications")).to_be_visible()
    assert (await server.call("GET", "/api/push/status")).json["subscriptions"] == []


async def test_preferences_are_saved_with_the_devices_time_zone(server, app):
    token = await app.page.evaluate("localStorage.getItem('vigilo/token')")
    await app.press("Settings")
    await app.page.get_by_role("switch", name="Questions only").check()
    await app.page.get_by_role("switch", name="Quiet hours").check()
    await app.page.get_by_label("Quiet until").fill("08:30")
    await app.press("Snooze for 3 h")
    await expect(app.page.get_by_text("Snoozed until")).to_be_visible()
    await app.press("Resume")
    await expect(app.page.get_by_text("Snooze all")).to_be_visible()
    assert (await server.call("GET", "/api/push/preferences", token=token)).json == {
        "questions_only": True,
        "quiet_hours": {"start": "22:00", "end": "08:30"},
        "time_zone": "Asia/Tokyo",
        "snoozed_until": None,
    }


async def test_an_iphone_is_walked_to_the_home_screen(open_page):
    page = await open_page(PHONE, user_agent=IPHONE)
    bell = page.get_by_role("button", name="Set up notifications")
    await bell.click()
    await expect(page.get_by_role("listitem").nth(1)).to_contain_text("Add to Home Screen")
    await page.get_by_role("button", name="Close").click()
    await expect(bell).to_be_hidden()
