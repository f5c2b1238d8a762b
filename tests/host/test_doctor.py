import json
import re
import subprocess

import pytest

from tests.harness.push import PushService
from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.host.box import HOST

OTHERS = "http://127.0.0.1:3000"


async def examine(box):
    """What is not in order, by check."""
    ran = await box.vigilo("doctor", "--json")
    report = json.loads(ran.out)
    faults = {each["check"]: each for each in report["checks"] if each["status"] in ("warn", "fail")}
    failed = any(each["status"] == "fail" for each in report["checks"])
    assert (ran.status, report["ok"]) == (int(failed), not failed)
    assert all(each["fix"] for each in faults.values())
    return faults


def failures(faults):
    return {check for check, each in faults.items() if each["status"] == "fail"}


async def follow(box, fix):
    """Run the commands of a fix, as its reader would."""
    for line in re.findall(r"`([^`]+)`", fix):
        if line == "vigilo setup":
            await box.set_up()
        elif line.startswith(("sudo", "chmod", "systemctl")):
            box.as_admin(line)


def systemctl(*arguments):
    subprocess.run(["systemctl", "--user", *arguments], check=True)


def plain_http(box):
    box.set("tailscale", serve={**box.get("tailscale")["serve"], "TCP": {"8444": {"HTTP": True}}})


async def test_a_fresh_setup_lacks_only_a_device_and_doctor_changes_nothing(box):
    await box.set_up("--loopback")
    before = box.snapshot()
    ran = await box.vigilo("doctor")
    assert ran.status == 0 and box.snapshot() == before
    statuses = dict(
        line.split()[1::-1] for line in ran.out.splitlines() if re.match("ok|warn|fail|skip", line)
    )
    assert statuses.pop("push") == "warn"
    checks = (
        "config patterns files service lingering tmux server port tailscale certificate mapping funnel origin"
    )
    assert statuses == dict.fromkeys(checks.split(), "ok")


async def test_on_a_new_box_it_fails_and_leaves_no_trace(box):
    before = box.snapshot()
    assert failures(await examine(box)) == {"server", "mapping"}
    assert box.snapshot() == before


REPAIRABLE = {
    "stopped": (lambda box: systemctl("stop", "vigilo.service"), "service", {"server"}),
    "disabled": (lambda box: systemctl("disable", "vigilo.service"), "service", set()),
    "no lingering": (lambda box: box.set("manager", linger=False), "lingering", set()),
    "unmapped": (lambda box: box.set("tailscale", serve={}), "mapping", set()),
    "renamed": (lambda box: box.set("tailscale", host="new.tail1234.ts.net"), "mapping", set()),
    "plain http": (plain_http, "mapping", set()),
    "funnel": (lambda box: box.open_funnel(8444), "funnel", {"mapping"}),
    "shared origin": (lambda box: box.serve(OTHERS, 8444, "/docs"), "origin", set()),
    "open token": (lambda box: (box.web_socket.parent / "cli-token").chmod(0o644), "files", set()),
    "open folder": (lambda box: box.web_socket.parent.chmod(0o755), "files", set()),
    "writable config": (lambda box: box.configure().chmod(0o666), "files", set()),
}


@pytest.mark.parametrize("fault", REPAIRABLE)
async def test_a_fault_is_found_and_its_fix_cures_it(box, fault):
    damage, check, consequences = REPAIRABLE[fault]
    await box.set_up()
    damage(box)
    faults = await examine(box)
    assert failures(faults) == {check, *consequences}
    await follow(box, faults[check]["fix"])
    await eventually((box.web_socket.parent / "cli.sock").exists)
    assert not failures(await examine(box))
    assert fault != "shared origin" or box.handlers()["8444/docs"] == OTHERS


def funnel_in_foreground(box):
    site = {f"{HOST}:443": {"Handlers": {"/": {"Proxy": f"unix:{box.web_socket}"}}}}
    session = {"TCP": {"443": {"HTTPS": True}}, "Web": site, "AllowFunnel": {f"{HOST}:443": True}}
    box.set("tailscale", serve={"Foreground": {"a1": session}})


def old_tmux(box):
    box.uninstall("tmux")
    (box.bin / "tmux").write_text("#!/bin/sh\necho tmux 3.1c\n")
    (box.bin / "tmux").chmod(0o755)


@pytest.mark.parametrize(
    ("damage", "check", "status", "words"),
    [
        (lambda box: box.configure("prot = 1"), "config", "fail", "prot"),
        (
            lambda box: box.configure().with_name("state_patterns.py").write_text("\n["),
            "patterns",
            "fail",
            "line 2",
        ),
        (lambda box: box.uninstall("tmux"), "tmux", "fail", "not found"),
        (old_tmux, "tmux", "fail", "too old"),
        (lambda box: box.uninstall("tailscale"), "tailscale", "warn", "Not installed"),
        (lambda box: box.set("tailscale", backend="Stopped"), "tailscale", "fail", "Stopped"),
        (lambda box: box.set("tailscale", backend="hangs"), "tailscale", "fail", "no answer"),
        (lambda box: box.set("tailscale", serve={"Web": 3}), "tailscale", "fail", "cannot be read"),
        (lambda box: box.set("tailscale", certificates=False), "certificate", "fail", "no HTTPS"),
        (funnel_in_foreground, "funnel", "fail", "open to the internet"),
        (lambda box: box.configure('public_url = "http://example.org"'), "proxy", "fail", "not HTTPS"),
        (lambda box: box.configure('public_url = "https://example.org/v"'), "origin", "fail", "has a path"),
    ],
)
async def test_a_fault_is_named(box, damage, check, status, words):
    damage(box)
    found = (await examine(box))[check]
    assert found["status"] == status and words in found["message"]


async def test_a_server_run_by_hand_passes_with_warnings(box, tmux):
    box.set("tailscale", tun=False)
    async with Server(tmux) as server:
        box.serve(server.port)
        faults = await examine(box)
    assert not failures(faults) and faults.keys() == {"service", "port", "push", "tailscale"}


async def test_a_raw_tcp_funnel_is_found_though_it_sends_no_header(box, tmux):
    async with Server(tmux) as server:
        box.set("tailscale", serve={"TCP": {"443": {"TCPForward": f"localhost:{server.port}"}}})
        box.open_funnel(443)
        assert "--tcp=443 off" in (await examine(box))["funnel"]["fix"]


async def test_it_notices_that_this_shells_tmux_is_not_watched(box, tmux):
    await box.set_up()
    tmux.session("elsewhere")
    box.environment["TMUX"] = f"{tmux.socket},1,0"
    assert tmux.socket in (await examine(box))["tmux"]["message"]


async def test_it_reports_the_last_push(box, tmux):
    async with Server(tmux) as server, PushService() as service:
        phone = await service.subscribe(server)
        phone.answers = [(403, {})]
        await server.call("POST", "/api/push/test")
        found = (await examine(box))["push"]
        assert found["status"] == "fail" and "test device" in found["message"] and "403" in found["message"]
        await server.call("POST", "/api/push/test")
        assert "push" not in await examine(box)
