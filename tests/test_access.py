import asyncio
import json
import os
import socket
import stat
import time

import aiohttp
import pytest

from tests.harness.server import Server, write_config
from vigilo import paths
from vigilo.config import Config
from vigilo.devices import CODE_SECONDS, UNUSED_SECONDS, WRONG_TRIES, Devices
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.store import Store
from vigilo.web import listening
from vigilo.web.app import make_app, route_modules

SOCKET_PATHS = [route.path for module in route_modules() for route in module.routes if route.socket]
FOREIGN_HEADERS = [
    {"Host": "evil.example"},
    {"Host": "localhost.evil.example"},
    {"Host": "127.0.0.1@evil.example"},
    {"X-Forwarded-Host": "evil.example"},
    {"Origin": "http://evil.example"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
    {"Tailscale-Funnel-Request": "?1"},
]


def every_route(home):
    """From the router itself, so that a route added in any way is covered."""
    app = make_app(Hub(Config(), Store(home / "scratch"), [], "unused"))
    return [(route.method, route.resource.canonical) for route in app.router.routes()]


async def close_code(socket):
    async with asyncio.timeout(20):
        while (message := await socket.receive()).type == aiohttp.WSMsgType.TEXT:
            pass
    return message.data


async def test_every_route_but_pairing_and_the_app_files_needs_a_paired_device(home, tmux, server):
    tmux.session("a")
    card = await server.card("a")
    cli_token = paths.cli_token_file().read_text()
    unguarded = set()
    for method, path in every_route(home):
        url = path.format_map(dict.fromkeys(path.replace("}", "{").split("{"), card["id"]))
        for token in ("", "wrong", cli_token):
            cookie = {"Cookie": f"token={server.token}"}
            if (
                await server.call(method, f"{url}?token={server.token}", token=token, headers=cookie)
            ).status != 401:
                unguarded.add((method, path))
    assert unguarded == {("POST", "/api/pair"), ("GET", "/{name}"), ("HEAD", "/{name}")}


async def test_every_route_refuses_other_hosts_origins_and_funnel(home, server):
    for method, path in every_route(home):
        for headers in FOREIGN_HEADERS:
            answer = await server.call(method, path.replace("{", "").replace("}", ""), headers=headers)
            assert answer.status == 403, (method, path, headers)


@pytest.mark.parametrize("path", SOCKET_PATHS)
async def test_a_socket_says_nothing_before_a_good_token(tmux, server, path):
    tmux.session("a")
    path = path.format(id=(await server.card("a"))["id"])
    for hello in ('{"token": "wrong", "cols": 80, "rows": 24}', "{}", "not json", b"\x00"):
        async with server.http.ws_connect(server.url + path) as opened:
            await (opened.send_str(hello) if isinstance(hello, str) else opened.send_bytes(hello))
            message = await opened.receive()
            assert (message.type, message.data) == (aiohttp.WSMsgType.CLOSE, 4401)
    for headers in FOREIGN_HEADERS:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await server.http.ws_connect(server.url + path, headers=headers)


async def test_a_configured_host_is_served_to_its_own_origin_only(tmux):
    write_config('allowed_hosts = ["box.example"]')
    proxy = {"Host": "localhost", "X-Forwarded-Host": "box.example:8443", "X-Forwarded-Proto": "https"}
    expected = {
        "https://box.example:8443": 200,
        "https://box.example": 403,
        "http://box.example:8443": 403,
        "http://localhost": 403,
    }
    async with Server(tmux) as server:
        for origin, status in expected.items():
            assert (
                await server.call("GET", "/api/sessions", headers={**proxy, "Origin": origin})
            ).status == status


async def test_a_device_is_tied_to_the_login_that_it_paired_under(server):
    token = await server.pair("phone", {"Tailscale-User-Login": "owner@example.com"})
    for login, status in (("owner@example.com", 200), ("other@example.com", 403), ("", 403)):
        headers = {"Tailscale-User-Login": login}
        assert (await server.call("GET", "/api/sessions", token=token, headers=headers)).status == status


async def test_a_code_works_once_however_it_is_typed(server):
    typed = " " + (await server.code()).lower().replace("-", " ").replace("0", "o").replace("1", "l")
    answers = await asyncio.gather(
        *(server.call("POST", "/api/pair", {"code": typed}, token="") for _ in range(3))
    )
    assert sorted(answer.status for answer in answers) == [200, 403, 403]


@pytest.mark.parametrize(("wrong_tries", "status"), [(WRONG_TRIES - 1, 200), (WRONG_TRIES, 403)])
async def test_wrong_tries_burn_a_code(server, wrong_tries, status):
    code = await server.code()
    for _ in range(wrong_tries):
        await server.call("POST", "/api/pair", {"code": "wröng"}, token="")
    assert (await server.call("POST", "/api/pair", {"code": code}, token="")).status == status


async def test_codes_and_unused_devices_expire(home, monkeypatch):
    devices = Devices(Store(home))
    (_, used), (_, unused) = [
        await devices.pair(devices.new_code(), name, None) for name in ("used", "unused")
    ]
    code, start = devices.new_code(), time.time()

    monkeypatch.setattr(time, "time", lambda: start + CODE_SECONDS + 1)
    with pytest.raises(VigiloError, match="expired"):
        await devices.pair(code, "late", None)
    monkeypatch.setattr(time, "time", lambda: start + UNUSED_SECONDS - 60)
    await devices.authenticate(used, None)
    monkeypatch.setattr(time, "time", lambda: start + UNUSED_SECONDS + 60)

    assert (await devices.authenticate(used, None)).name == "used"
    with pytest.raises(VigiloError, match="not paired"):
        await devices.authenticate(unused, None)


async def test_revoking_closes_that_devices_sockets_and_voids_its_codes(server):
    lost = await server.pair("lost")
    code = (await server.call("POST", "/api/pairing-codes", token=lost)).json["code"]
    devices = (await server.call("GET", "/api/devices")).json["devices"]
    assert [(device["name"], device["current"]) for device in devices] == [
        ("test device", True),
        ("lost", False),
    ]

    async with server.socket(token=lost) as theirs, server.socket() as ours:
        await theirs.receive_json()
        await ours.receive_json()
        assert (await server.call("DELETE", f"/api/devices/{devices[1]['id']}")).status == 200
        assert await close_code(theirs) == 4401
        await ours.send_json({"type": "ping"})
        while (await ours.receive_json())["type"] != "pong":
            pass

    assert (await server.call("GET", "/api/sessions", token=lost)).status == 401
    assert (await server.call("POST", "/api/pair", {"code": code}, token="")).status == 403


async def test_the_state_folder_is_private_and_holds_no_device_token(server):
    assert stat.S_IMODE(server.state.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in server.state.iterdir()} == {0o600}
    state = (server.state / "state.json").read_text()
    assert json.loads(state)["version"] == 1
    assert server.token not in state


async def test_the_app_has_a_strict_policy_and_no_way_out_of_its_folder(server):
    async with server.http.get(server.url) as response:
        policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy.partition("script-src")[2].partition(";")[0]
    for path in ("/..%2fconfig.py", "/%2e%2e/pyproject.toml", "//etc/hostname"):
        assert (await server.call("GET", path)).status == 404


def test_an_inherited_socket_that_is_not_on_loopback_is_refused(monkeypatch):
    with socket.socket() as wildcard:  # never bound, so it reports the wildcard address and listens nowhere
        monkeypatch.setattr(listening, "FIRST_INHERITED_DESCRIPTOR", wildcard.fileno())
        monkeypatch.setattr(socket, "socket", lambda fileno: wildcard)
        monkeypatch.setenv("LISTEN_PID", str(os.getpid()))
        monkeypatch.setenv("LISTEN_FDS", "1")
        with pytest.raises(VigiloError, match=r"listens on 0\.0\.0\.0"):
            listening.inherited()
