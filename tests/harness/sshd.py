import getpass
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.harness.tmux import TmuxServer
from vigilo.config import Box
from vigilo.tmux.server import Tmux

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


class SshBox:
    """Another box: an sshd on loopback with its own keys, home and tmux server. Use it in a `with`."""

    def __init__(self, folder, name="far", *, shell="/bin/sh", login_script="", settings=""):
        self.name = name
        self.folder = folder / name
        self.home = self.folder / "home"
        self.home.mkdir(parents=True)
        self.tmux = TmuxServer(self.home)
        self.known_hosts = self.folder / "known_hosts"
        self.authorized_keys = self.folder / "authorized_keys"
        self.process = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.authorized_keys.write_text(self.new_key("key"))
        self.trust(self.new_key("host_key"))
        # sshd takes the login shell from the account, so the one under test is put behind it.
        self._write(
            "login",
            f'echo >>{self.folder}/calls\ncd\n{login_script}\nexec {shell} -c "$SSH_ORIGINAL_COMMAND"\n',
        )
        self._write("calls", "")
        path = shlex.quote(f"PATH={self.home}/bin:{Path(shutil.which('tmux')).parent}:/usr/bin:/bin")
        self._write(
            "sshd_config",
            f"""{settings}
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.folder}/host_key
            AuthorizedKeysFile {self.authorized_keys}
            PidFile none
            StrictModes no
            UsePAM no
            PermitUserRC no
            SetEnv HOME={self.home} TMUX_TMPDIR={self.home} SHELL=/bin/sh {path}
            ForceCommand exec /bin/sh {self.folder}/login
            """,
        )
        self._write(
            "ssh_config",
            f"""Host {name}
            HostName 127.0.0.1
            Port {self.port}
            User {getpass.getuser()}
            IdentityFile {self.folder}/key
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {self.known_hosts}
            GlobalKnownHostsFile /dev/null
            KexAlgorithms curve25519-sha256
            """,
        )
        self.settings = {
            "ssh": name,
            "ssh_options": ("-F", f"{self.folder}/ssh_config"),
            "tmux_socket": self.tmux.socket,
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.tmux.stop()
        self.stop()

    @property
    def toml(self):
        """Its table for config.toml."""
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in self.settings.items()]
        return "".join([f"[boxes.{self.name}]\n", *lines])

    def client(self):
        box = Box(**self.settings)
        return Tmux(self.name, box.tmux, box.tmux_socket, box)

    @property
    def calls(self):
        """How many commands have come in."""
        return (self.folder / "calls").stat().st_size

    @property
    def logins(self):
        return (self.folder / "log").read_text().count("Accepted publickey")

    def new_key(self, name):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / name], check=True)
        return (self.folder / f"{name}.pub").read_text()

    def trust(self, host_key):
        self.known_hosts.write_text(f"[127.0.0.1]:{self.port} {host_key}")

    def start(self):
        if os.getuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # run by root, sshd insists on it
        log = self._write("log", "")
        self.process = subprocess.Popen([SSHD, "-D", "-f", self.folder / "sshd_config", "-E", log])
        deadline = time.monotonic() + 20
        while "Server listening" not in log.read_text():
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)

    def stop(self):
        """Cut every connection, and take no more."""
        if self.process.poll() is None:
            self.freeze()
            self._signal(signal.SIGKILL)
            self.process.wait()

    def freeze(self):
        self._signal(signal.SIGSTOP)

    def resume(self):
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        listener = psutil.Process(self.process.pid)
        for process in (listener, *listener.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                if process.name().startswith("sshd"):
                    process.send_signal(number)

    def _write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name
