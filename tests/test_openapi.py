"""Schemathesis sends what the API's own document allows and forbids, and no answer may be a 5xx."""

import asyncio
import shutil

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.harness.push import PushService
from tests.harness.server import Server, write_config

EXAMPLES = 25


@pytest.mark.timeout(600)
async def test_no_request_gets_a_server_error(home, tmux, monkeypatch):
    write_config('[profiles.cat]\ncommand = ["cat"]')
    tmux.agent("a", "run both scripts")
    # With nothing else on PATH, no real agent can be started.
    (programs := home / "bin").mkdir()
    for name in ("tmux", "sh", "cat", "mkdir", "env"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(programs))

    async with Server(tmux) as server, PushService() as pushes:
        card = await server.card("a")
        task = (await server.call("POST", "/api/tasks", {"title": "a"})).json
        document = (await server.call("GET", "/api/openapi.json")).json
        schema = schemathesis.openapi.from_dict(document)
        operations = [result.ok() for result in schema.get_all_operations()]
        answered = set()

        def exercise(operation):
            @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
            @given(
                st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]),
                st.booleans(),
            )
            def check(case, on_a_real_card):
                if on_a_real_card and "/sessions/{id}" in case.path:
                    case.path_parameters["id"] = card["id"]
                if on_a_real_card and "/tasks/{id}" in case.path:
                    case.path_parameters["id"] = task["id"]
                if isinstance(case.query, dict):
                    case.query.pop("wait", None)
                if isinstance(case.body, dict) and "endpoint" in case.body:
                    case.body["endpoint"] = pushes.origin  # so that nothing can be sent anywhere else
                response = case.call(server.url, headers={"Authorization": f"Bearer {server.token}"})
                case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])
                answered.add(response.status_code)

            check()

        # Ending the session comes last, so that the other routes have a card to act on.
        for operation in sorted(operations, key=lambda operation: "end" in operation.path.split("/")):
            await asyncio.to_thread(exercise, operation)
        assert (await server.call("GET", "/api/sessions")).status == 200

    assert document["info"]["version"]
    assert {200, 400, 404, 409} <= answered
