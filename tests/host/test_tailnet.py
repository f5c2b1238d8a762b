"""The server behind a `tailscale serve` that was made by hand."""

import asyncio

import pytest

from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.host.box import HOST
from tests.host.fixtures import Visitor, new_pairing
from tests.host.proxy import OWNER


@pytest.fixture(params=["tcp", "unix"])
async def visitor(request, box, tmux, proxy):
    path = box.home / "my.sock"
    async with Server(tmux, "--unix-socket", path) as server:
        box.serve(server.port if request.param == "tcp" else f"unix:{path}", proxy.port)
        yield Visitor(proxy)


async def test_a_mapping_made_after_the_start_is_in_the_next_pairing_link(visitor, proxy):
    pairing = await new_pairing()
    assert pairing["url"] == f"{proxy.origin}/#pair={pairing['code']}"
    await visitor.pair(pairing["code"])
    assert (await visitor.call("GET", "/api/devices")).json["devices"][-1]["login"] == OWNER


@pytest.mark.parametrize("at_first", ["absent", "no daemon", "NeedsLogin"])
async def test_the_first_request_after_a_late_tailscale_up_is_served(box, tmux, proxy, at_first):
    box.set("tailscale", backend=at_first)
    if at_first == "absent":
        (box.bin / "tailscale").write_text("#!/bin/sh\nexit 127\n")
    async with Server(tmux) as server:
        assert (await new_pairing())["url"].startswith(server.url)
        box.install("tailscale")
        box.set("tailscale", backend="Running")
        box.serve(server.port, proxy.port)
        assert (await Visitor(proxy).call("GET", "/")).status == 200


async def test_a_tailscale_that_hangs_delays_neither_the_start_nor_a_request(box, tmux):
    box.set("tailscale", backend="hangs")
    async with Server(tmux) as server:
        assert box.lines("questions")
        assert (await server.call("GET", "/api/sessions")).status == 200


async def test_serve_offers_the_tailnet_address_as_a_qr_code(box):
    box.serve(box.port)
    async with box.terminal("serve") as terminal:
        await terminal.shows(f"Open https://{HOST}/#pair=")
        assert "█" in terminal.text


async def test_other_peoples_mappings_and_funnel_are_never_our_address(box, tmux):
    async with Server(tmux) as server:
        box.serve(server.port + 1, 443)
        box.serve(server.port, 8443, funnel=True)
        assert (await new_pairing())["url"].startswith(server.url)
        box.serve(server.port, 443, "/vigilo")
        assert (await new_pairing())["url"].startswith(f"https://{HOST}/vigilo/#")
        box.serve(server.port, 9000)
        assert (await new_pairing())["url"].startswith(f"https://{HOST}:9000/#")


async def test_the_address_outlasts_an_outage(box, tmux):
    async with Server(tmux) as server:
        box.serve(server.port)
        await new_pairing()
        box.set("tailscale", backend="Stopped")
        assert (await new_pairing())["url"].startswith(f"https://{HOST}/#")


async def test_ordinary_requests_run_no_tailscale(box, visitor):
    await visitor.pair()
    before = len(box.lines("questions"))
    for _ in range(30):
        assert (await visitor.call("GET", "/api/sessions")).status == 200
    assert len(box.lines("questions")) - before <= 4  # room for two timed look-ups


async def test_many_requests_for_unknown_hosts_share_their_look_ups(box, visitor):
    await eventually(lambda: box.lines("questions"))
    before = len(box.lines("questions"))
    calls = (visitor.call("GET", "/", headers={"Host": f"other{n}.tail1234.ts.net"}) for n in range(40))
    assert {answer.json["error"] for answer in await asyncio.gather(*calls)} == {"bad_host"}
    assert len(box.lines("questions")) - before < 20


@pytest.mark.parametrize(
    "origin", [f"https://{HOST}", f"http://{HOST}:PORT", "https://other.tail1234.ts.net:PORT"]
)
async def test_a_page_on_another_port_or_host_of_the_tailnet_is_refused(visitor, proxy, origin):
    await visitor.pair()
    answer = await visitor.call(
        "GET", "/api/sessions", headers={"Origin": origin.replace("PORT", str(proxy.port))}
    )
    assert (answer.status, answer.json["error"]) == (403, "bad_origin")


async def test_a_token_is_refused_under_another_login_from_a_tagged_node_and_through_funnel(visitor, proxy):
    await visitor.pair()
    for proxy.login in ("guest@example.com", None):
        answer = await visitor.call("GET", "/api/sessions", headers={"Tailscale-User-Login": OWNER})
        assert answer.json["error"] == "wrong_login"
    proxy.login, proxy.funnel = OWNER, True
    assert (await visitor.call("GET", "/api/sessions")).json["error"] == "funnel"


@pytest.mark.parametrize("own_address", ["100.64.0.1", "fd7a:115c::1"])
async def test_an_account_on_the_box_does_not_pass_for_its_owner(visitor, proxy, own_address):
    await visitor.pair()
    proxy.source = own_address
    assert (await visitor.call("GET", "/api/sessions")).json["error"] == "wrong_login"
    local = await Visitor(proxy).pair()
    assert (await local.call("GET", "/api/devices")).json["devices"][-1]["login"] is None
