"""Swaps two dialogs every 50-150 ms. Key 1 is meant for the first and 2 for the second; it logs which were right."""

import os
import random
import select
import sys
import time
import tty

SUBJECTS = {b"1": "npm run lint", b"2": "npm run deploy"}

tty.setraw(0)
moments = random.Random(3)
with open(sys.argv[1], "wb", buffering=0) as log:  # noqa: PTH123
    while True:
        for key, subject in SUBJECTS.items():
            dialog = f"{'─' * 40}\n {subject}\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n"
            os.write(1, ("\x1b[?25l\x1b[H" + dialog.replace("\n", "\x1b[K\r\n")).encode())
            until = time.monotonic() + moments.uniform(0.05, 0.15)
            while (left := until - time.monotonic()) > 0:
                if select.select([0], [], [], left)[0]:
                    log.write(b"".join(b"." if byte == key[0] else b"X" for byte in os.read(0, 64)))
