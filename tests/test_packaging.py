import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.server import Server

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder of a wheel that was built from the sdist, as a release would be, and installed on its own."""
    work = tmp_path_factory.mktemp("wheel")
    junk = shutil.ignore_patterns(".*", "node_modules", "*.egg-info", "build", "dist", "fixtures")
    shutil.copytree(ROOT, work / "source", symlinks=True, ignore=junk)
    run = {"check": True, "capture_output": True, "cwd": work}
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source"], **run)
    [wheel] = work.glob("dist/*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", "site", wheel], **run
    )
    shutil.rmtree(work / "source")
    return work / "site"


def test_the_wheel_has_one_package_with_every_file(installed):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if "__pycache__" not in path.parts}

    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {"vigilo", "bin"}
    for folder in ("static", "systemd"):
        assert files(installed / "vigilo" / folder) == files(ROOT / folder)


async def test_the_installed_wheel_serves_the_app_and_reads_a_dialog(installed, tmux, monkeypatch):
    tmux.agent("a", "run both scripts")
    monkeypatch.setenv("PYTHONPATH", str(installed))
    monkeypatch.chdir(tmux.folder)
    origin = subprocess.check_output(
        [sys.executable, "-c", "import vigilo; print(vigilo.__file__)"], text=True
    )
    assert origin.startswith(str(installed))

    async with Server(tmux, program=[str(installed / "bin" / "vigilo")]) as server:
        assert "vigilō" in (await server.call("GET", "/")).json
        assert "npm run lint" in (await server.question("a"))["ask"]["context"]
