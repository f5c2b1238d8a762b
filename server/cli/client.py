"""Talking to the running server. This uses http.client, since importing aiohttp outlasts most commands."""

import http.client
import json
import os
import socket
from collections.abc import Mapping
from typing import IO, Any
from urllib.parse import quote

from vigilo import paths
from vigilo.errors import VigiloError

TIMEOUT_SECONDS = 60


def worker_token() -> str | None:
    """Inside a task's worker, every request carries this and never the person's token."""
    return os.environ.get("VIGILO_RUN") or None


class _UnixConnection(http.client.HTTPConnection):
    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        # An agent may give its commands another home, or no XDG variables.
        self.sock.connect((worker_token() and os.environ.get("VIGILO_SOCKET")) or str(paths.cli_socket()))


def call(
    method: str,
    path: str,
    body: object = None,
    *,
    raw: bytes | IO[bytes] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> Any:
    """The JSON that the server answers with. Its errors are raised as they are."""
    connection = _UnixConnection("localhost", timeout=timeout)
    try:
        token = worker_token() or paths.cli_token_file().read_text().strip()
        authorization = {"Authorization": f"Bearer {segment(token)}"}
        content = raw if body is None else json.dumps(body).encode()
        connection.request(method, path, content, {**authorization, **(headers or {})})
        response = connection.getresponse()
        answer = json.loads(response.read())
    except (FileNotFoundError, ConnectionRefusedError):
        raise VigiloError("not_running", "The server is not running; start it with `vigilo serve`.") from None
    except PermissionError as error:
        message = f"Not allowed to reach the server ({error.strerror}). In a sandbox, run this outside it."
        raise VigiloError("not_allowed", message) from None
    except (OSError, http.client.HTTPException) as error:
        raise VigiloError("no_answer", f"The server did not answer ({error}).") from None
    finally:
        connection.close()
    if response.status >= 400:
        raise VigiloError(answer.pop("error"), answer.pop("message"), response.status, **answer)
    return answer


def read_upload(file: IO[bytes]) -> bytes:
    from vigilo.uploads import SIZE_LIMIT, check_size  # loaded late, as `--help` loads every command

    content = file.read(SIZE_LIMIT + 1)
    check_size(len(content))
    if not content:
        raise VigiloError("empty", "The file is empty.")
    return content


def segment(text: str) -> str:
    """Text as one part of a URL's path."""
    return quote(text, safe="", errors="replace")


def find_card(wanted: str) -> dict[str, Any]:
    """The card with this id or name. A session's name also stands for its only card."""
    cards: list[dict[str, Any]] = call("GET", "/api/sessions")["sessions"]
    matches = (
        [card for card in cards if card["id"] == wanted]
        or [card for card in cards if card["name"] == wanted]
        or [card for card in cards if f"{card['name']}@{card['server']}" == wanted.replace(" @", "@")]
        or [card for card in cards if card["name"].partition(":")[0] == wanted]
    )
    if not matches:
        raise VigiloError("no_card", f"No session is called {wanted!r}; see `vigilo ls`.")
    if len(matches) > 1:
        choices = ", ".join(
            f"{card['id']} ({card['name']} on {card['server'] or 'tmux'})" for card in matches
        )
        raise VigiloError("ambiguous", f"{wanted!r} fits several cards; use one of these ids: {choices}.")
    return matches[0]
