"""`vigilo` as the account in FOLDER/account.json, whoever runs the tests. Run as `as_account.py FOLDER ...`."""

import json
import signal
import sys
from pathlib import Path

from vigilo.__main__ import main
from vigilo.host import account, tailscale

facts = json.loads((Path(sys.argv.pop(1)) / "account.json").read_text())
groups = frozenset(["sudo"] if facts["sudo"] == "with password" else facts["groups"])
account.current_account = lambda: account.Account(facts["name"], facts["uid"], groups, facts["on_macos"])
tailscale.MACOS_APP = "/nowhere"
signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background has it ignored
main()
