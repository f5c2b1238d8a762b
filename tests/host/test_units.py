import re
import shlex
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vigilo.host.installation import Installation
from vigilo.host.systemd import units

AWKWARD = """/tmp/a b/100%h/$HOME/${X}/"it's"/back\\slash/ō;"""


def installation(word="/tmp/socket", python=sys.executable, **listening):
    return Installation(python, "/usr/bin/tmux", (word,), {"PATH": word}, **listening)


def settings(unit):
    return set(re.findall(r"^(\w+)=", unit.decode(), re.MULTILINE))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
@pytest.mark.parametrize("listening", [{"port": 8473}, {"unix_socket": AWKWARD}])
def test_systemd_finds_no_fault(home, monkeypatch, listening):
    python = home / "my 100% $venv"
    python.symlink_to(sys.executable)
    rendered = units(installation(AWKWARD, str(python), **listening))
    for name, content in rendered.items():
        (home / name).write_bytes(content)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    command = ["systemd-analyze", "--user", "--man=no", "verify", *(home / name for name in rendered)]
    verified = subprocess.run(command, capture_output=True, text=True)
    # It only warns of a line that it ignores.
    assert (verified.returncode, [line for line in verified.stderr.splitlines() if "vigilo" in line]) == (
        0,
        [],
    )


def test_the_service_has_no_setting_that_could_hide_the_socket_or_break_sudo():
    harmless = "Description StartLimitIntervalSec Requires After Type ExecStart Environment Restart RestartSec WantedBy"
    assert settings(units(installation(port=8473))["vigilo.service"]) == set(harmless.split())


@given(st.text(st.sampled_from(AWKWARD + "#=") | st.characters(), min_size=1).filter(str.isprintable))
def test_any_path_stays_one_word(word):
    unit = units(installation(word))["vigilo.service"].decode()
    command, variable = (
        [each.replace("%%", "%") for each in shlex.split(re.search(rf"^{key}=(.*)", unit, re.MULTILINE)[1])]
        for key in ("ExecStart", "Environment")
    )
    assert (command[-1].replace("$$", "$"), variable) == (word, [f"PATH={word}"])
