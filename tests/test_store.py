import asyncio
import json
import os
import random
import resource
import signal
import sys

import pytest

from tests.harness.server import run_cli
from vigilo.store import Store

WRITER = """
import asyncio, os, sys
from pathlib import Path
from vigilo.store import Store

async def count():
    section = Store(Path(sys.argv[1])).section("counter", tuple[int, str], (0, ""))
    while True:
        await section.update(lambda value: (value[0] + 1, "x" * 20_000))
        os.write(1, b"%d\\n" % section.value[0])

while sys.stdin.readline():  # forking saves starting Python 200 times
    if os.fork() == 0:
        os.write(1, b"%d\\n" % os.getpid())
        asyncio.run(count())
    os.wait()
    os.write(1, b"killed\\n")
"""


async def test_nothing_acknowledged_is_lost_to_200_kills(home):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    writer = await asyncio.create_subprocess_exec(sys.executable, "-c", WRITER, home, **pipes)
    moments = random.Random(1)
    try:
        for _ in range(200):
            writer.stdin.write(b"\n")
            pid = int(await writer.stdout.readline())
            first = await writer.stdout.readline()
            await asyncio.sleep(moments.uniform(0, 0.008))
            os.kill(pid, signal.SIGKILL)
            acknowledged = int((first + await writer.stdout.readuntil(b"killed\n")).split()[-2])
            assert Store(home).section("counter", tuple[int, str], (0, "")).value[0] >= acknowledged
    finally:
        writer.stdin.close()
        await writer.communicate()


@pytest.mark.parametrize(
    "content", [b"", b'{"version": 1, "devi', b"[]", b"{}", b"\xff", b'{"version": 1, "devices": [{"id": 3}]}',
                b'{"version": 1, "shortcuts": 3}', b'{"version": 99}']
)  # fmt: skip
async def test_a_damaged_or_newer_file_is_named_and_kept(home, content):
    (path := home / "state" / "vigilo" / "state.json").parent.mkdir(parents=True)
    path.write_bytes(content)
    ran = await run_cli("serve", "--port", 0)
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert str(path) in ran.err
    assert path.read_bytes() == content


async def test_a_write_keeps_the_sections_that_it_does_not_know(home):
    (home / "state.json").write_text('{"version": 1, "other": {"kept": true}}')
    await Store(home).section("mine", int, 0).update(lambda value: value + 1)
    assert json.loads((home / "state.json").read_text()) == {"version": 1, "other": {"kept": True}, "mine": 1}


async def test_shortcuts_and_devices_survive_a_kill(server):
    shortcuts = {"shortcuts": ["ship it; ō", "two\nlines"]}
    assert (await server.call("PUT", "/api/shortcuts", shortcuts)).status == 200
    await server.stop(signal.SIGKILL)
    await server.start()
    assert await server.call("GET", "/api/shortcuts") == (200, shortcuts)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_disk_that_takes_no_more_gives_a_clear_error_and_watching_goes_on(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    before = await server.call("GET", "/api/shortcuts")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    refused = await server.call("PUT", "/api/shortcuts", {"shortcuts": ["lost"]})
    await server.reply(await server.question("a"), option=1)

    assert refused.status == 507
    assert "state.json" in refused.json["message"]
    assert refused.json["message"] in (await server.call("GET", "/api/sessions")).json["problems"]
    assert await server.call("GET", "/api/shortcuts") == before
    assert agent.received == "1"
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert (await server.call("PUT", "/api/shortcuts", {"shortcuts": ["kept"]})).status == 200
