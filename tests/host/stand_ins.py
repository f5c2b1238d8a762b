"""tailscale, systemctl, loginctl, launchctl and sudo, acting on JSON files in one folder.

Run as `stand_ins.py FOLDER NAME ARGUMENTS...`. The service managers really start what a unit names, with only
the environment that the unit gives it.
"""

import json
import os
import plistlib
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(sys.argv[1])
DENIED = "sending serve config: Access denied: serve config denied\n\nUse 'sudo tailscale serve'."


def load(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def save(name, state):
    draft = FOLDER / f"{name}.{os.getpid()}"
    draft.write_text(json.dumps(state))
    draft.replace(FOLDER / f"{name}.json")


def changed(name, state):
    save(name, state)
    with (FOLDER / "changes").open("a") as changes:
        print(shlex.join(sys.argv[2:]), file=changes)


def tailscale(*arguments):
    state = load("tailscale")
    with (FOLDER / "questions").open("a") as questions:
        print(*arguments, file=questions)
    if arguments == ("version",):
        return print(f"{state['version']}\n  go version: go1.26")
    if state["backend"] == "hangs":
        time.sleep(60)
    if state["backend"] == "no daemon":
        sys.exit("failed to connect to local tailscaled; it doesn't appear to be running")
    if arguments == ("status", "--json"):
        return print(json.dumps(status(state)))
    if arguments == ("serve", "status", "--json"):
        return print(json.dumps({key: value for key, value in state["serve"].items() if value}))
    if arguments == ("debug", "prefs") and state["shows_prefs"]:
        return print(json.dumps({"OperatorUser": state["operator"]} if state["operator"] else {}))
    if arguments[0] != "serve":
        sys.exit(f"unknown subcommand: {arguments}")
    return edit_serve(state, arguments[1:])


def status(state):
    running = state["backend"] == "Running"
    this_box = {"DNSName": f"{state['host']}.", "UserID": 123, "TailscaleIPs": ["100.64.0.1", "fd7a:115c::1"]}
    return {
        "BackendState": state["backend"],
        "TUN": state["tun"],
        "Self": this_box if running else None,
        "User": {"123": {"ID": 123, "LoginName": "owner@example.com"}} if running else None,
        "CertDomains": [state["host"]] if running and state["certificates"] else None,
        "Peer": None,
    }


def edit_serve(state, arguments):
    flags = dict(word.partition("=")[::2] for word in arguments if word.startswith("--"))
    (target,) = (word for word in arguments if not word.startswith("--"))
    assert flags.keys() <= {"--bg", "--https", "--set-path"} and (target == "off" or "--bg" in flags), flags
    version = tuple(map(int, state["version"].split(".")))
    if target.startswith("unix:") and version < (1, 94, 0):
        sys.exit("invalid target")
    port = flags.get("--https", "443")
    serve, site = state["serve"], f"{state['host']}:{port}"
    handlers = serve.setdefault("Web", {}).setdefault(site, {"Handlers": {}})["Handlers"]
    if target != "off":
        serve.setdefault("TCP", {})[port] = {"HTTPS": True}
        handlers[flags.get("--set-path", "/")] = {
            "Proxy": f"http://127.0.0.1:{target}" if target.isdigit() else target
        }
    else:
        for path in [flags["--set-path"]] if "--set-path" in flags else list(handlers):
            del handlers[path]
        if not handlers:
            del serve["Web"][site], serve["TCP"][port]
            serve.get("AllowFunnel", {}).pop(site, None)
    account = load("account")
    if account["uid"] != 0 and not account["on_macos"] and "AS_ADMIN" not in os.environ:
        needs_sudo = version >= (1, 98, 9) and '"unix:' in json.dumps(serve)
        if state["operator"] != account["name"] or (needs_sudo and not account["sudo"]):
            sys.exit(DENIED)
    changed("tailscale", state)


def sudo(*arguments):
    assert arguments[:2] == ("-n", "-l"), "vigilo only ever asks what sudo would allow"
    sys.exit(0 if load("account")["sudo"] == "without password" else "sudo: a password is required")


def loginctl(verb, *_):
    state = load("manager")
    if verb == "show-user":
        return print(f"Linger={'yes' if state['linger'] else 'no'}")
    assert verb == "enable-linger"
    if not state["may_linger"] and "AS_ADMIN" not in os.environ:
        sys.exit("Could not enable linger: Access denied")
    return changed("manager", {**state, "linger": True})


def is_alive(pid):
    listed = pid and subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return bool(listed) and not listed.strip().startswith(b"Z")


def stop(state):
    if is_alive(state["pid"]):
        os.killpg(state["pid"], signal.SIGTERM)
    while is_alive(state["pid"]):
        time.sleep(0.02)
    state["pid"] = None


def start(state, command, environment, port=None):
    environment = {"HOME": os.environ["HOME"], "PATH": "/nowhere", **environment}
    if pid := os.fork():
        state["pid"] = pid
        return
    os.setsid()
    log = os.open(FOLDER / "journal", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    if port:
        listener = socket.create_server(("127.0.0.1", port))
        os.dup2(listener.fileno(), 3)
        environment |= {"LISTEN_PID": str(os.getpid()), "LISTEN_FDS": "1"}
    os.execve(command[0], command, environment)


def systemctl(*arguments):
    state = load("manager")
    if arguments == ("is-system-running",):
        print("running" if state["booted"] else "offline")
        sys.exit(not state["booted"])
    user, verb, *units = arguments
    assert user == "--user"
    if not state["reachable"]:
        sys.exit("Failed to connect to bus: No medium found")
    names = [Path(unit).name for unit in units]
    if verb == "show-environment":
        return
    if verb == "is-enabled":
        sys.exit(names[0] not in state["enabled"])
    if verb == "is-active":
        sys.exit(0 if (state["socket"] if names == ["vigilo.socket"] else is_alive(state["pid"])) else 3)
    if verb == "daemon-reload":
        folder = Path(os.environ["XDG_CONFIG_HOME"]) / "systemd" / "user"
        state["loaded"] = {path.name: path.read_text() for path in folder.glob("vigilo.*")}
    elif verb == "enable":
        state["enabled"] = sorted({*state["enabled"], *names})
    elif verb == "disable":
        state["enabled"] = sorted({*state["enabled"]} - {*names})
    else:
        assert verb in ("stop", "restart")
        stop(state)
        if "vigilo.socket" in names:
            state["socket"] = verb == "restart"
        elif verb == "restart":
            start_unit(state)
    changed("manager", state)


def start_unit(state):
    def words(key):
        lines = re.findall(rf"^{key}=(.*)", state["loaded"]["vigilo.service"], re.MULTILINE)
        return [word.replace("%%", "%") for line in lines for word in shlex.split(line)]

    port = state["socket"] and int(
        re.search(r"ListenStream=127.0.0.1:(\d+)", state["loaded"]["vigilo.socket"])[1]
    )
    command = [word.replace("$$", "$") for word in words("ExecStart")]
    start(state, command, dict(word.split("=", 1) for word in words("Environment")), port)


def launchctl(verb, target, plist=None):
    state = load("manager")
    if verb == "print":
        if not (state["enabled"] if target.endswith("/vigilo") else state["reachable"]):
            sys.exit("Could not find service")
        return print("\tstate = running" if is_alive(state["pid"]) else "\tstate = not running")
    if (verb == "bootstrap") == bool(state["enabled"]):
        sys.exit(f"{verb} failed: 5: Input/output error")
    stop(state)
    state["enabled"] = ["vigilo"] if verb == "bootstrap" else []
    if verb == "bootstrap":
        job = plistlib.loads(Path(plist).read_bytes())
        start(state, job["ProgramArguments"], job["EnvironmentVariables"])
    return changed("manager", state)


globals()[sys.argv[2]](*sys.argv[3:])
