"""Subscriptions, and push services that fail."""

import asyncio
import sys

import psutil
import pytest

from tests.alerts.silence import nothing_more
from tests.harness.push import HANG, PushService, encode
from tests.harness.server import Server, write_config
from tests.harness.waiting import eventually
from vigilo.alerts.subscriptions import is_secure_url
from vigilo.cli.client import call

SUBSCRIPTIONS = "/api/push/subscriptions"


async def status(server):
    return (await server.call("GET", "/api/push/status")).json["subscriptions"]


async def send_test(server):
    return (await server.call("POST", "/api/push/test")).json["results"]


async def test_a_test_goes_to_the_caller_and_from_the_command_line_to_all(service, server, phone):
    async with PushService() as other_vendor:
        other = await other_vendor.subscribe(server, await server.pair("other"))
        await server.call("POST", "/api/push/snooze", {"minutes": 60})
        assert [result["ok"] for result in await send_test(server)] == [True]
        assert [(each["device_name"], bool(each["last_success"])) for each in await status(server)] == [
            ("test device", True),
            ("other", False),
        ]
        await asyncio.to_thread(call, "POST", "/api/push/test")
        assert (len(phone.pushes), len(other.pushes)) == (2, 1)


async def test_subscribing_again_keeps_one_subscription_and_its_error(server, phone):
    phone.answers.append((403, {}))
    (result,) = await send_test(server)
    assert not result["ok"] and "403 (AsScripted)" in result["message"]
    assert (await server.call("POST", SUBSCRIPTIONS, phone.subscription)).json["last_error"] == result[
        "message"
    ]
    await send_test(server)
    assert [each["last_error"] for each in await status(server)] == [None]


@pytest.mark.parametrize("code", [404, 410])
async def test_a_disowned_subscription_is_forgotten_and_the_app_is_told(server, phone, code):
    phone.answers.append((code, {}))
    await send_test(server)
    assert await status(server) == []
    assert (await server.call("POST", SUBSCRIPTIONS, phone.subscription)).json["expired"]


async def test_a_redirect_is_not_followed(service, server, phone):
    elsewhere = service.phone(phone.server_key)
    phone.answers.append((307, {"Location": elsewhere.subscription["endpoint"]}))
    assert "answered 307" in (await send_test(server))[0]["message"]
    assert elsewhere.attempts == []


async def test_a_service_that_is_down_is_named_without_the_endpoint(server):
    async with PushService() as gone:
        await gone.subscribe(server)
    (result,) = await send_test(server)
    assert "Cannot reach 127.0.0.1" in result["message"] and "token" not in result["message"]


async def test_retry_after_is_obeyed(tmux, server, phone):
    phone.answers += [(429, {"Retry-After": "3"}), (503, {})]
    tmux.agent("billing", "run: make")
    await phone.next()
    first, second, _ = phone.attempts
    assert second.at - first.at >= 3


async def test_an_answered_question_is_not_retried(tmux, server, phone):
    phone.answers.append((429, {"Retry-After": "5"}))
    tmux.agent("billing", "run: make")
    await eventually(lambda: phone.attempts)
    await server.reply(await server.question("billing"), option=3)
    await nothing_more(tmux, phone)


async def test_a_service_that_hangs_delays_nobody_else(tmux, service, server, phone):
    other = await service.subscribe(server, await server.pair("other"))
    phone.answers.append(HANG)
    tmux.agent("billing", "run: make")
    await other.next()
    await nothing_more(tmux, other)
    assert "billing" in (await phone.next(30)).raw.decode()


async def test_revoking_and_unsubscribing(service, server, phone):
    token = await server.pair("lost")
    lost = await service.subscribe(server, token)
    await server.call("DELETE", SUBSCRIPTIONS, phone.subscription, token=token)
    mine, theirs = await status(server)
    await server.call("DELETE", f"/api/devices/{theirs['device']}")
    assert await status(server) == [mine]
    assert lost.subscription["keys"]["auth"] not in (server.state / "state.json").read_text()
    await server.call("DELETE", SUBSCRIPTIONS, phone.subscription)
    assert await status(server) == []


async def test_links_use_the_devices_own_address_and_the_configured_subject(tmux, service):
    write_config('allowed_hosts = ["box.example.com"]\npush_subject = "https://example.com/contact/"')
    proxied = {"X-Forwarded-Host": "box.example.com:8443", "Origin": "https://box.example.com:8443"}
    async with Server(tmux) as server:
        phones = [
            await service.subscribe(server, headers=proxied, app_url="https://box.example.com:8443/app/#x"),
            await service.subscribe(server, headers=proxied),
            await service.subscribe(server),
        ]
        await send_test(server)
        links = [phone.pushes[0].link for phone in phones]
        assert links == [
            "https://box.example.com:8443/app/",
            "https://box.example.com:8443/",
            f"{server.url}/",
        ]
        assert phones[0].pushes[0].claims["sub"] == "https://example.com/contact/"
        foreign = {**phones[0].subscription, "app_url": "https://other.example.com/"}
        assert (await server.call("POST", SUBSCRIPTIONS, foreign, headers=proxied)).status == 400


@pytest.mark.parametrize(
    "text", ["https://push.example.com/a?b=%2b", "http://localhost:1/", "http://[::1]:1/"]
)
def test_secure_addresses(text):
    assert is_secure_url(text)


@pytest.mark.parametrize(
    "text",
    ["", "/a", "https://", "http://push.example.com/", "ftp://127.0.0.1/", "https://a:b@example.com/",
     "https://example.com:99999/", "https://example.com/a b", "https://example.com/\r\n", "https://[/"],
)  # fmt: skip
def test_other_addresses(text):
    assert not is_secure_url(text)


async def test_bad_subscriptions_are_refused(service, server):
    good = service.phone("").subscription
    for change in (
        {"endpoint": "not an address"},
        {"keys": None},
        {"keys": {**good["keys"], "auth": "AAAA"}},
        {"keys": {**good["keys"], "p256dh": encode(b"\4" + bytes(64))}},
        {"keys": {**good["keys"], "p256dh": "A"}},
    ):
        assert (await server.call("POST", SUBSCRIPTIONS, {**good, **change})).status == 400, change
    assert await status(server) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory map")
async def test_cryptography_is_loaded_only_for_a_subscriber_and_then_ahead_of_the_first_push(service, server):
    def loaded():
        return any("cryptography" in each.path for each in psutil.Process(server.process.pid).memory_maps())

    await status(server)
    assert not loaded()
    await service.subscribe(server)
    await server.stop()
    await server.start()
    await eventually(loaded)
