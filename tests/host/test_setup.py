import plistlib
import re
import signal
import socket

import aiohttp
import pytest

from tests.harness.push import PushService
from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.host.box import HOST
from tests.host.fixtures import Visitor, new_pairing

OTHERS = "http://127.0.0.1:3000"


def admin_lines(text):
    return list(dict.fromkeys(re.findall(r"^  (sudo [^\r\n]*)", text, re.MULTILINE)))


async def planned_mapping(box, *arguments):
    """Who is to run `tailscale serve`, and with which port and target."""
    ran = await box.set_up("--dry-run", *arguments)
    who, port, target = re.search(r"(run|sudo) tailscale serve --bg --https=(\d+) (\S+)", ran.out).groups()
    return who, int(port), target


async def test_setup_maps_a_socket_and_running_it_again_changes_nothing(box, proxy):
    box.serve(OTHERS)
    await box.set_up("--https-port", proxy.port)
    assert box.handlers() == {"443/": OTHERS, f"{proxy.port}/": f"unix:{box.web_socket}"}
    assert box.get("manager")["linger"] and box.get("manager")["enabled"] == ["vigilo.service"]
    phone = await Visitor(proxy).pair()
    assert (await phone.call("GET", "/api/sessions")).status == 200

    before = box.snapshot()
    assert "Nothing to change" in (await box.set_up()).out
    assert box.snapshot() == before


async def test_a_dry_run_lists_exactly_what_a_real_one_does(box):
    before = box.snapshot()
    shown = (await box.set_up("--dry-run", "--loopback")).out
    assert box.snapshot() == before
    await box.set_up("--loopback")
    assert re.findall(r"^  run (.*)", shown, re.MULTILINE) == box.lines("changes")
    assert set(re.findall(r"^  write (.*)", shown, re.MULTILINE)) == set(map(str, box.units.iterdir()))


@pytest.mark.parametrize(
    ("account", "tailscale", "who", "kind"),
    [
        ({"uid": 0}, {"operator": None}, "run", "unix"),
        ({"uid": 0}, {"version": "1.92.5"}, "run", "http"),
        ({"sudo": "without password"}, {}, "run", "unix"),
        ({"sudo": None}, {"version": "1.94.0"}, "run", "unix"),
        ({"sudo": None}, {"version": "1.98.8"}, "run", "unix"),
        ({"sudo": None}, {"version": "1.98.9"}, "run", "http"),
        ({}, {"operator": None}, "sudo", "unix"),
        ({"sudo": None}, {"operator": "somebody"}, "sudo", "http"),
        ({"on_macos": True}, {"operator": None}, "run", "http"),
    ],
)
async def test_the_target_and_who_maps_it_follow_the_rights(box, account, tailscale, who, kind):
    box.set("account", **account)
    box.set("tailscale", **tailscale)
    runner, _, target = await planned_mapping(box)
    assert (runner, target.partition(":")[0]) == (who, kind)


async def test_somebody_elses_unix_handler_locks_an_operator_without_sudo_out(box):
    box.set("account", sudo=None)
    box.serve("unix:/run/other.sock")
    assert (await planned_mapping(box))[0] == "sudo"


@pytest.mark.parametrize("shows_prefs", [True, False])
async def test_without_the_rights_it_prints_lines_that_finish_the_job(box, shows_prefs):
    box.set("account", sudo=None)
    box.set("tailscale", operator="somebody", shows_prefs=shows_prefs)
    box.set("manager", may_linger=False)
    ran = await box.vigilo("setup")
    lines = admin_lines(ran.out)
    assert ran.status == 1 and not box.handlers()
    assert set(lines) == {
        "sudo loginctl enable-linger dev",
        f"sudo tailscale serve --bg --https=8444 http://127.0.0.1:{box.port}",
    }
    assert box.get("manager")["socket"], "the port is held before anything leads to it"
    for line in lines:
        box.as_admin(line)
    assert "Nothing to change" in (await box.set_up()).out
    assert (await box.vigilo("doctor")).status == 0


async def test_ports_that_are_served_funnelled_or_somebody_elses_are_passed_over(box):
    box.serve(box.port, 8444)  # another account's vigilo, which is down
    foreground = {"TCP": {"8445": {"HTTPS": True}}, "AllowFunnel": {f"{HOST}:8446": True}}
    box.set("tailscale", serve={**box.get("tailscale")["serve"], "Foreground": {"a1": foreground}})
    _, port, target = await planned_mapping(box, "--loopback")
    assert port > 8446 and target != f"http://127.0.0.1:{box.port}"


async def test_a_loopback_port_in_use_is_passed_over(box):
    with socket.create_server(("127.0.0.1", box.port)):
        assert (await planned_mapping(box, "--loopback"))[2] != f"http://127.0.0.1:{box.port}"


async def test_two_accounts_that_wait_for_the_admin_get_different_ports(box):
    first = await planned_mapping(box)
    box.set("account", uid=1001)
    assert (await planned_mapping(box))[1] != first[1]


def foreign_unit(box):
    box.units.mkdir(parents=True)
    (box.units / "vigilo.service").write_text("[Service]\nExecStart=/bin/true\n")


def under_sudo(box):
    box.set("account", uid=0)
    box.environment["SUDO_USER"] = "dev"


REFUSALS = {
    "Funnel is on for port 443": (lambda box: box.serve(OTHERS, funnel=True), "--https-port", 443),
    "which leads to vigilo": (lambda box: box.serve(f"unix:{box.web_socket}", funnel=True),),
    "already serves something else": (lambda box: box.serve(OTHERS, path="/docs"), "--https-port", 443),
    "sudo tailscale up": (lambda box: box.set("tailscale", backend="NeedsLogin"),),
    "Start Tailscale": (lambda box: box.set("tailscale", backend="no daemon"),),
    "HTTPS Certificates": (lambda box: box.set("tailscale", certificates=False),),
    "not through su or sudo": (lambda box: box.set("manager", reachable=False),),
    "install tmux": (lambda box: box.uninstall("tmux"),),
    "unknown setting": (lambda box: box.configure("prot = 1"),),
    "not written by `vigilo setup`": (foreign_unit,),
    "not a folder that you can write to": (lambda box: box.units.parent.touch(),),
    "without sudo": (under_sudo,),
    "not a tmux socket": (lambda box: None, "--tmux-socket", ""),
    "not printable": (lambda box: None, "--tmux-socket", "/tmp/a\nExecStartPre=/bin/true"),
}


@pytest.mark.parametrize("words", REFUSALS)
async def test_a_refusal_names_its_cause_and_comes_before_any_change(box, words):
    prepare, *arguments = REFUSALS[words]
    prepare(box)
    before = box.snapshot()
    ran = await box.vigilo("setup", *arguments)
    assert ran.status == 1 and words in ran.err
    assert box.snapshot() == before


async def test_it_takes_over_a_hand_made_mapping_so_that_devices_stay_paired(box, tmux, proxy):
    async with Server(tmux) as server:
        box.serve(server.port, proxy.port)
        phone = await Visitor(proxy).pair()
        assert "started by hand" in (await box.vigilo("setup")).err
    await box.set_up()
    assert box.handlers() == {f"{proxy.port}/": server.url}
    assert (await phone.call("GET", "/api/sessions")).status == 200


async def test_it_moves_off_a_shared_origin(box):
    await box.set_up("--https-port", 443)
    box.serve(OTHERS, path="/docs")
    assert "shares its origin" in (await box.set_up()).out
    assert (await new_pairing())["url"].startswith(f"https://{HOST}:8444/#")
    await box.set_up("--remove")
    assert box.handlers() == {"443/docs": OTHERS}


async def test_without_tailscale_it_works_locally_and_tailscale_can_come_later(box):
    box.uninstall("tailscale")
    out = (await box.set_up()).out
    assert f"http://127.0.0.1:{box.port}/" in out and "public_url" in out
    box.install("tailscale")
    await box.set_up()
    assert box.handlers() == {"8444/": f"unix:{box.web_socket}"}
    async with aiohttp.request("GET", f"http://127.0.0.1:{box.port}/") as response:
        assert response.status == 200


async def test_no_tailscale_sets_up_the_service_while_tailscale_is_down(box):
    box.set("tailscale", backend="NeedsLogin")
    assert f"http://127.0.0.1:{box.port}/" in (await box.set_up("--no-tailscale")).out
    assert "Removed" in (await box.set_up("--remove", "--no-tailscale")).out


async def test_another_proxy_keeps_tailscale_out_of_it(box):
    box.configure('public_url = "https://vigilo.example.org"')
    assert "https://vigilo.example.org" in (await box.set_up()).out
    assert not box.handlers()


async def test_without_systemd_it_maps_the_server_that_runs_by_hand(box, tmux):
    box.set("manager", booted=False)
    ran = await box.vigilo("setup", "--loopback")
    assert not box.handlers(), "nothing may lead to a port that nobody holds"
    assert ran.status == 1 and f"serve --tmux {box.bin}/tmux --port {box.port}" in ran.out
    async with Server(tmux) as server:
        await box.set_up()
    assert box.handlers() == {"8444/": server.url} and not box.units.exists()


async def test_the_service_sees_this_shells_tmux_even_without_a_locale(box, tmux, proxy):
    tmux.session("naïve")
    box.environment |= {"TMUX": f"{tmux.socket},1,0", "LC_ALL": "C", "PATH": f".:{box.bin}:/opt/my agents"}
    await box.set_up("--https-port", proxy.port)
    unit = (box.units / "vigilo.service").read_text()
    assert "Environment=LC_ALL=C.UTF-8" in unit and f'Environment="PATH={box.bin}:/opt/my agents"' in unit
    phone = await Visitor(proxy).pair()
    assert [card["name"] for card in (await phone.call("GET", "/api/sessions")).json["sessions"]] == ["naïve"]
    del box.environment["TMUX"]
    assert "Nothing to change" in (await box.set_up()).out


async def test_a_service_that_does_not_come_up_is_a_failure(box):
    box.web_socket.mkdir(parents=True)
    ran = await box.vigilo("setup")
    assert ran.status == 1 and "journalctl --user -u vigilo" in ran.err


async def test_remove_takes_away_only_what_is_ours(box, proxy):
    box.serve(OTHERS)
    await box.set_up("--loopback", "--https-port", proxy.port)
    phone = await Visitor(proxy).pair()
    before = box.snapshot()
    await box.set_up("--remove", "--dry-run")
    assert box.snapshot() == before
    await box.set_up("--remove")
    assert box.handlers() == {"443/": OTHERS} and not list(box.units.iterdir())
    assert not box.get("manager")["pid"] and not box.get("manager")["enabled"]
    assert "nothing to remove" in (await box.set_up("--remove")).out
    await box.set_up("--https-port", proxy.port)
    assert (await phone.call("GET", "/api/sessions")).status == 200


@pytest.mark.parametrize("shows_prefs", [True, False])
async def test_remove_holds_the_port_until_its_mapping_is_gone(box, shows_prefs):
    await box.set_up("--loopback")
    box.set("tailscale", operator=None, shows_prefs=shows_prefs)
    ran = await box.vigilo("setup", "--remove")
    assert ran.status == 1 and box.get("manager")["socket"]
    assert admin_lines(ran.out) == ["sudo tailscale serve --https=8444 off"]
    box.as_admin(*admin_lines(ran.out))
    await box.set_up("--remove")
    assert not box.get("manager")["socket"]


async def test_on_macos_it_is_a_launchd_agent(box):
    box.set("account", on_macos=True)
    plist = box.home / "Library" / "LaunchAgents" / "vigilo.plist"
    await box.set_up()
    job = plistlib.loads(plist.read_bytes())
    assert job["RunAtLoad"] and job["KeepAlive"] and job["AbandonProcessGroup"]
    assert job["EnvironmentVariables"]["PATH"] == str(box.bin)
    assert box.handlers() == {"8444/": f"http://127.0.0.1:{box.port}"}
    assert "Nothing to change" in (await box.set_up()).out
    assert "launchctl bootout" in (await box.set_up("--tmux-socket", box.home / "other")).out
    assert (await box.vigilo("doctor")).status == 0
    await box.set_up("--remove")
    assert not plist.exists() and not box.handlers() and not box.get("manager")["pid"]


async def test_no_pairing_code_goes_into_a_log(box):
    assert "pair=" not in (await box.set_up()).out


async def test_declining_changes_nothing(box):
    before = box.snapshot()
    async with box.terminal("setup") as terminal:
        await terminal.shows("Go ahead?")
        terminal.type("n\n")
        assert await terminal.process.wait() == 1
    assert box.snapshot() == before


@pytest.mark.parametrize("accepted", [True, False])
async def test_in_a_terminal_it_goes_from_the_admins_line_to_a_test_push(box, proxy, accepted):
    box.set("tailscale", operator=None)
    async with PushService() as service, box.terminal("setup", "--https-port", proxy.port) as terminal:
        await terminal.shows("Go ahead?")
        terminal.type("\n")
        await terminal.shows("Waiting for that.")
        box.as_admin(*admin_lines(terminal.text))
        await terminal.shows("Waiting for it to pair")
        assert "█" in terminal.text
        await Visitor(proxy).pair(
            re.search(rf"{proxy.origin}/#pair=(\S+)", terminal.text)[1], "iPhone Safari"
        )
        code = await eventually(lambda: re.search(r"Add to Home Screen.* type (\S+)\.", terminal.text))
        app = await Visitor(proxy).pair(code[1], "iPhone app")
        phone = service.phone((await app.call("GET", "/api/push/key")).json["key"])
        phone.answers = [] if accepted else [(403, {})]
        await app.call("POST", "/api/push/subscriptions", phone.subscription)
        assert await terminal.process.wait() == (0 if accepted else 1)
        assert len(phone.pushes) == accepted
        assert ("on its way to iPhone app" if accepted else "push to iPhone app failed") in terminal.text


async def test_interrupting_the_wait_leaves_it_running(box):
    async with box.terminal("setup", "--yes") as terminal:
        await terminal.shows("Waiting for it to pair")
        terminal.process.send_signal(signal.SIGINT)
        assert await terminal.process.wait() == 0
    assert await new_pairing()
