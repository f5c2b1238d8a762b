"""One-off pushes, as other parts of the server ask for them."""

import time

from vigilo.alerts.service import Alerts
from vigilo.alerts.subscriptions import Keys, Subscription
from vigilo.config import Config
from vigilo.serving import serving
from vigilo.tmux.server import configured_servers


async def test_an_announcement_waits_out_a_snooze_and_goes_only_if_still_true(tmux, service):
    async with serving(Config(), configured_servers(Config(), [tmux.socket]), port=0) as hub:
        alerts = hub.get(Alerts)
        device, _ = await hub.devices.pair(hub.devices.new_code(), "phone", None)
        phone = service.phone((await alerts.delivery.signer()).public_key)
        endpoint, keys = phone.subscription["endpoint"], Keys(**phone.subscription["keys"])
        await alerts.subscriptions.add(Subscription(device.id, endpoint, keys, None))
        until = time.time() + 1
        await alerts.choices.change(device.id, snoozed_until=until)
        alerts.announce("board", "has a blocked task", "#board", lambda: time.time() < until - 0.5)
        alerts.announce("claude", "is near its limit", "#usage")
        push = await phone.next()
        assert (push.title, push.body, push.link) == ("claude", "is near its limit", f"{hub.url}#usage")
        assert push.at >= until
