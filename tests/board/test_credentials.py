from tests.harness.board import Worker
from vigilo.web.app import route_modules


async def test_a_workers_credential_opens_only_the_boards_routes_and_only_on_the_socket(board):
    worker = await board.worker(await board.add("a", profile="puppet"))
    other = await board.add("b")
    opened = set()
    for route in (route for module in route_modules() for route in module.routes):
        path = route.path.format(id=other, number=1) if "{" in route.path else route.path
        if path != "/api/pair":
            assert (await board.server.call(route.method, path, {}, token=worker.token)).status == 401
            if (await worker.call(route.method, path, {})).json.get("error") != "person_only":
                opened.add(route.path.removeprefix("/api/").removeprefix("tasks/{id}/"))

    of_a_task = {
        "context",
        "comments",
        "attachments",
        "link",
        "unlink",
        "heartbeat",
        "complete",
        "block",
        "cancel",
    }
    assert opened == {"tasks", "tasks/{id}", "swarms", "board/events", "board/rules", *of_a_task}
    assert worker.token.encode() not in (board.server.state / "board.db").read_bytes()


async def test_a_credential_of_no_run_is_refused(board):
    await board.add("a")
    assert (await Worker("t1", "run.made-up", "", 0, "", "").order("complete", summary="x")).status == 401


async def test_an_agent_that_says_so_cannot_approve(board):
    await board.order("complete", task := await board.add("a"))
    answer = await board.server.call("POST", f"/api/tasks/{task}/approve", {}, headers={"Vigilo-Agent": "1"})
    assert answer.json["error"] == "person_only"
