import asyncio
import os
import re
import stat
import time
from pathlib import Path

import pytest

from tests.harness.server import Server, run_cli, write_config
from tests.harness.sshd import SshBox
from tests.harness.waiting import eventually
from vigilo.uploads import KEPT_SECONDS, SIZE_LIMIT

EVERY_BYTE = bytes(range(256))


class Place:
    def __init__(self, server, agent, card, folder):
        self.server, self.agent, self.card, self.folder = server, agent, card, folder
        self.route = f"/api/sessions/{card['id']}/uploads"

    async def upload(self, data, name="photo.png"):
        return await self.server.call("POST", f"{self.route}?name={name}", data=data)

    def files(self):
        return sorted(self.folder.glob("*"))


@pytest.fixture(params=["local", "ssh"])
async def place(request, home, tmux):
    with SshBox(home, login_script="echo Welcome") as box:
        write_config(box.toml)
        local = request.param == "local"
        agent = (tmux if local else box.tmux).agent("work")
        async with Server(tmux) as server:
            state = server.state if local else box.home / ".local/state/vigilo"
            yield Place(server, agent, await server.card("work", state="wait"), state / "uploads")


async def pieces(size):
    for start in range(0, size, 1 << 20):
        yield bytes(min(1 << 20, size - start))


async def test_a_file_is_stored_privately_under_a_generated_name(place):
    for name, extension in {"Tax.PDF": r"\.pdf", "../../x.$(id)": "", "a.png%0A": "", "": ""}.items():
        path = Path((await place.upload(EVERY_BYTE, name)).json["path"])
        assert re.fullmatch(f"upload-[0-9a-f]{{12}}{extension}", path.name)
        assert (path.parent, path.read_bytes()) == (place.folder, EVERY_BYTE)
        assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    assert place.agent.received == ""
    assert "Tax" not in (place.server.state / "receipts.jsonl").read_text()


async def test_the_limit_holds_to_the_byte_with_no_declared_length(place):
    assert (await place.upload(pieces(SIZE_LIMIT + 1))).status == 413
    assert (await place.upload(b"")).json["error"] == "empty"
    assert place.files() == []
    assert Path((await place.upload(pieces(SIZE_LIMIT))).json["path"]).stat().st_size == SIZE_LIMIT


async def begin_upload(place, length):
    reader, writer = await asyncio.open_connection("127.0.0.1", place.server.port)
    writer.write(
        f"POST {place.route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {place.server.token}\r\n"
        f"Content-Length: {length}\r\n\r\nthe start".encode()
    )
    return reader, writer


async def test_a_declared_excess_is_refused_before_it_is_sent(place):
    reader, writer = await begin_upload(place, SIZE_LIMIT + 1)
    assert b" 413 " in await reader.readline()
    writer.close()


@pytest.mark.parametrize("place", ["local"], indirect=True)
async def test_an_upload_that_breaks_off_leaves_nothing(place):
    _, writer = await begin_upload(place, 1000)
    await eventually(place.files)
    writer.close()
    await eventually(lambda: not place.files())


async def test_a_folder_that_cannot_be_made_is_reported(place):
    place.folder.parent.mkdir(parents=True, exist_ok=True)
    place.folder.touch()
    answer = await place.upload(EVERY_BYTE * 4000)
    assert (answer.status, answer.json["error"]) == (507, "storage")


async def test_a_file_is_removed_after_a_week(place):
    old, young = [Path((await place.upload(b"x")).json["path"]) for _ in range(2)]
    for path, age in ((old, KEPT_SECONDS + 3600), (young, KEPT_SECONDS - 3600)):
        os.utime(path, (time.time() - age,) * 2)
    await place.server.stop()
    await place.server.start()
    await eventually(lambda: place.files() == [young])


async def test_the_command_line_replies_with_the_path(place, home):
    (home / "my shot.png").write_bytes(EVERY_BYTE)
    assert (await run_cli("send", "work", home / "my shot.png", "-m", "look at", stdin="y\n")).status == 0
    [path] = place.files()
    assert (place.agent.prompts, path.suffix) == ([f"look at {path}"], ".png")
    await place.server.card("work", state="wait")
    assert (await run_cli("send", "work", home / "my shot.png", stdin="y\n")).status == 0
    assert place.agent.prompts[1].startswith(f"See {place.folder}/")

    piped = await run_cli("send", "work", "-", "--no-reply", stdin="a log")
    assert Path(piped.out.strip()).read_text() == "a log"
    (home / "large").write_bytes(bytes(SIZE_LIMIT + 1))
    assert "large: The file is over 25 MB" in (await run_cli("send", "work", home / "large")).err
