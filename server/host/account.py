"""The Unix account that runs vigilō."""

import grp
import os
import pwd
import sys
from contextlib import suppress
from dataclasses import dataclass

from vigilo.host.programs import run

ADMIN_GROUPS = {"sudo", "wheel", "admin"}


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    groups: frozenset[str]
    on_macos: bool

    def may_sudo(self, program: str) -> bool:
        # sudo lists nothing without a password, so the usual groups stand in for its answer.
        return bool(self.groups & ADMIN_GROUPS) or run("sudo", "-n", "-l", program).status == 0


def current_account() -> Account:
    groups = set()
    for number in os.getgroups():
        with suppress(KeyError):
            groups.add(grp.getgrgid(number).gr_name)
    # Not $USER, which su leaves as it was.
    uid = os.geteuid()
    name = str(uid)
    with suppress(KeyError):
        name = pwd.getpwuid(uid).pw_name
    return Account(name, uid, frozenset(groups), sys.platform == "darwin")
