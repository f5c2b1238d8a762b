"""Real panes, a real server, and the pushes that come out."""


async def test_a_question_is_pushed_without_its_content(tmux, server, phone):
    tmux.agent("billing", "run: deploy --secret-canary")
    card = await server.question("billing")
    push = await phone.next()
    assert push.json == {
        "web_push": 8030,
        "notification": {
            "title": "billing",
            "body": "has a question",
            "navigate": f"{server.url}/#card={card['id']}",
            "tag": f"card:{card['id']}",
            "app_badge": 1,
        },
        "app_badge": 1,
    }
    assert "canary" not in (server.state / "state.json").read_text()
