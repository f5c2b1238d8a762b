"""Replies through the HTTP API, judged by the bytes that a real pane received."""

import asyncio
import signal
import sys

import pytest

from tests.harness.waiting import eventually

START, END = "\x1b[200~", "\x1b[201~"


async def test_one_tap_answers_one_dialog_and_a_replay_types_nothing(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    lint = await server.question("a", "npm run lint")
    assert [option["n"] for option in lint["ask"]["options"]] == [1, 2, 3]

    first = await server.reply(lint, option=1)
    deploy = await server.question("a", "npm run deploy")
    replay = await server.reply(lint, option=1)

    assert (first.status, first.json["echo"]) == (200, "seen")
    assert (replay.status, replay.json["error"]) == (409, "stale")
    assert replay.json["card"]["fingerprint"] == deploy["fingerprint"]
    assert agent.received == "1"
    assert agent.answers == [("npm run lint", 1)]


async def test_of_simultaneous_taps_one_gets_through_even_if_the_next_dialog_looks_the_same(tmux, server):
    agent = tmux.agent("a", "run: make then make")
    card = await server.question("a")

    answers = await asyncio.gather(*(server.reply(card, option=1) for _ in range(4)))

    assert sorted(answer.status for answer in answers) == [200, 409, 409, 409]
    assert agent.received == "1"


async def test_a_question_answered_at_the_desk_is_stale(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    card = await server.question("a", "lint")
    await asyncio.sleep(0.2)  # the agent is deaf for a moment
    tmux("send-keys", "-t", agent.pane, "1")
    await tmux.shows(agent.pane, " npm run deploy")

    assert (await server.reply(card, option=1)).status == 409
    assert agent.answers == [("npm run lint", 1)]


async def test_a_key_that_has_no_effect_is_unconfirmed_and_not_sent_again(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    card = await server.question("a")
    pid = tmux.value(agent.pane, "pane_pid")
    # tmux resumes a pane's own process when it stops, so the agent is kept busy on its log instead.
    agent.log.unlink()
    await (await asyncio.create_subprocess_exec("mkfifo", agent.log)).wait()

    answer = await server.reply(card, option=1)

    assert tmux.value(agent.pane, "pane_pid") == pid
    assert answer.json["echo"] == "unconfirmed"
    assert answer.json["card"]["unconfirmed"]
    assert answer.json["card"]["fingerprint"] != card["fingerprint"]
    assert (await server.reply(card, option=1)).status == 409
    assert '"text": "1"' in await asyncio.to_thread(agent.log.read_text)


@pytest.mark.parametrize(
    "text",
    [
        "select 1;",
        ";",
        "-n foo",
        "Enter",
        "C-c",
        "one\ntwo\nthree",
        "word " * 4000 + "end",
        "é" * (128 * 1024),
        "déjà vu ō 日本語 🎉",
        "#(touch pwned) #{pane_id} $(touch pwned) ' \" \\ ~ %s",
    ],
    ids=lambda text: repr(text[:12]),
)
async def test_text_arrives_whole_as_one_paste_and_one_enter(tmux, server, text):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait", accepts_text=True)

    answer = await server.reply(card, text=text)

    assert answer.json["echo"] == "seen"
    assert agent.received == START + text.replace("\n", "\r") + END + "\r"
    assert agent.prompts == [text]
    assert not (tmux.folder / "pwned").exists()
    assert tmux("list-buffers") == ""


async def test_control_characters_cannot_end_the_paste(tmux, server):
    agent = tmux.agent("a")
    await server.reply(
        await server.card("a", accepts_text=True, state="wait"), text=f"a{END}\x03b\r\nc\x9b\n"
    )
    assert agent.received == f"{START}a[201~b\rc{END}\r"


@pytest.mark.parametrize("size", [256 * 1024 + 1, 20 * 1024 * 1024])
async def test_text_past_the_limit_is_refused(tmux, server, size):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait")
    body = f'{{"fingerprint": "{card["fingerprint"]}", "text": "{"x" * size}"}}'.encode()

    async def chunks():
        yield body

    answer = await server.call("POST", f"/api/sessions/{card['id']}/reply", data=chunks())

    assert (answer.status, answer.json["error"]) == (413, "too_long")
    assert agent.received == ""


async def test_copy_mode_swallows_neither_keys_nor_brackets(tmux, server):
    asking, waiting = tmux.agent("asking", "run both scripts"), tmux.agent("waiting")
    cards = await server.question("asking"), await server.card("waiting", state="wait")
    for agent in (asking, waiting):
        tmux("copy-mode", "-t", agent.pane)

    await server.reply(cards[0], option=1)
    await server.reply(cards[1], text="one\ntwo")

    assert asking.received == "1"
    assert waiting.received == f"{START}one\rtwo{END}\r"


async def test_synchronized_panes_get_nothing(tmux, server):
    agent = tmux.agent("a", "run: make", size=(80, 60))
    spy = tmux.folder / "spy"
    neighbour = tmux(
        "split-window", "-d", "-P", "-F", "#{pane_id}", f"stty raw; echo ready; exec cat > {spy}"
    )
    await tmux.shows(neighbour, "ready")
    tmux("set", "-w", "synchronize-panes", "on")

    await server.reply(await server.question("a"), option=1)
    await server.reply(await server.card("a", state="wait"), text="hello")

    assert agent.received == f"1{START}hello{END}\r"
    assert spy.read_bytes() == b""


async def test_a_pane_that_has_just_died_gets_nothing_and_tmux_survives(tmux, server):
    agent = tmux.agent("a")
    tmux("set", "-g", "remain-on-exit", "on")
    card = await server.card("a", state="wait")
    tmux("send-keys", "-t", agent.pane, "C-d")
    await eventually(lambda: tmux.value(agent.pane, "pane_dead") == "1")

    assert (await server.reply(card, text="hello")).status == 409
    dead = await server.card("a", state="dead")
    assert (await server.reply(dead, text="hello")).status == 422
    assert (await server.reply(dead, key="Enter")).status == 422
    assert tmux("list-sessions", "-F", "#S") == "a"


async def test_a_pane_that_is_gone_is_stale_and_its_namesake_gets_nothing(tmux, server):
    tmux.agent("work")
    other = tmux.agent("work-long")
    card = await server.card("work", state="wait")
    tmux("kill-session", "-t", "=work")

    answer = await server.reply(card, text="hello")

    assert (answer.status, answer.json["card"]) == (409, None)
    assert other.received == ""


async def test_text_never_goes_to_a_dialog(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    card = await server.question("a")

    for body in ({"text": "no wait"}, {"option": 1, "text": "no wait"}, {"option": 9}, {"options": [1]}):
        assert (await server.reply(card, **body)).status == 422
    for body in ({}, {"option": 1, "key": "Enter"}, {"key": "C-d"}, {"option": "1"}, {"optoin": 1}):
        assert (await server.reply(card, **body)).status == 400

    assert agent.received == ""
    assert (await server.reply(card, option=1)).status == 200


async def test_text_meant_for_the_input_box_is_stale_once_a_dialog_opens(tmux, server):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait")
    tmux("send-keys", "-t", agent.pane, "-l", "run: make")
    await tmux.shows(agent.pane, "run: make")
    tmux("send-keys", "-t", agent.pane, "Enter")
    await tmux.shows(agent.pane, "proceed?")

    assert (await server.reply(card, text="1 minute")).status == 409
    assert agent.answers == []


async def test_no_with_a_reason(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    answer = await server.reply(await server.question("a"), option=3, text="use pnpm")
    assert answer.json["echo"] == "seen"
    assert agent.received == f"3{START}use pnpm{END}\r"
    assert agent.prompts[-1] == "use pnpm"


async def test_type_something_else(tmux, server):
    agent = tmux.agent("a", "pick a database")
    answer = await server.reply(await server.question("a"), option=3, text="DuckDB 2")
    assert answer.json["echo"] == "seen"
    assert [event["text"] for event in agent.events("answer")] == ["DuckDB 2"]


async def test_multi_select_leaves_exactly_the_wanted_ticks(tmux, server):
    agent = tmux.agent("a", "pick features")
    await server.reply(await server.question("a"), key="Space")
    card = await server.card("a", lambda card: card["ask"]["options"][0].get("checked"))

    answer = await server.reply(card, options=[2, 4])

    assert answer.json["echo"] == "seen"
    assert agent.answers == [("Which features do you want to enable?", "Rate limiting, Audit log")]


async def test_arrows_use_up_nothing_and_enter_must_match_the_highlight(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    card = await server.question("a")

    moved = await server.reply(card, key="Down")
    assert moved.json["card"]["fingerprint"] == card["fingerprint"]
    assert (await server.reply(card, key="Enter", selected=1)).status == 409
    assert agent.answers == []

    assert (await server.reply(card, key="Enter", selected=2)).json["echo"] == "seen"
    assert agent.answers == [("npm run lint", 2)]


async def test_a_working_agent_takes_a_queued_message_and_an_interrupt(tmux, server):
    agent = tmux.agent("a", "keep streaming")
    queued = await server.reply(await server.card("a", state="work"), text="then commit")
    stopped = await server.reply(await server.card("a", state="work", can_interrupt=True), key="Interrupt")

    assert (queued.json["echo"], stopped.json["echo"]) == ("seen", "seen")
    assert agent.received == f"{START}then commit{END}\r\x1b"


@pytest.mark.parametrize(
    ("choice", "prompt"), [("append", "half a thought and more"), ("replace", "and more")]
)
async def test_a_draft_is_neither_lost_nor_silently_merged(tmux, server, choice, prompt):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait")
    tmux("send-keys", "-t", agent.pane, "-l", "half a thought")
    await tmux.shows(agent.pane, "half a thought")

    refused = await server.reply(card, text="and more")
    assert (refused.status, refused.json["error"]) == (409, "draft")
    assert refused.json["card"]["draft"] == agent.received == "half a thought"

    await server.reply(card, text="and more", draft=choice)
    assert agent.prompts == [prompt]


async def test_a_shell_takes_one_line_and_refuses_several(tmux, server):
    pane = tmux.session("sh")
    card = await server.card("sh", state="idle", accepts_text=True)

    assert (await server.reply(card, text="touch a\ntouch b")).json["error"] == "one_line"
    long_line = f"echo {'x' * 300} > out;"
    assert (await server.reply(card, text=long_line)).json["echo"] == "seen"

    await eventually(lambda: (tmux.folder / "out").exists())
    assert "touch" not in tmux.screen(pane)


async def test_a_secret_is_typed_unseen_and_a_late_one_never_becomes_a_command(tmux, server):
    pane = tmux.session("sh")
    tmux.type(pane, "read -rsp 'Magic word: ' word; echo $word > got; read -rsp 'Magic word: ' word")
    card = await server.card("sh", secret=True)
    assert (await server.reply(card, text="hunter2")).status == 200
    await eventually(lambda: (tmux.folder / "got").exists())
    card = await server.card("sh", secret=True)
    tmux("send-keys", "-t", pane, "C-c")
    await eventually(lambda: tmux.screen(pane).rstrip().endswith("$"))

    assert (await server.reply(card, text="hunter2")).status == 409
    assert (tmux.folder / "got").read_text() == "hunter2\n"
    assert "hunter2" not in tmux.screen(pane)


async def test_a_line_that_the_kernel_would_cut_is_refused(tmux, server):
    tmux.session(
        "sh", sys.executable, "-c", "import sys; print('Your name: ', end='', flush=True); sys.stdin.read()"
    )
    answer = await server.reply(await server.card("sh", accepts_text=True), text="x" * 20_000)
    assert (answer.status, answer.json["error"]) == (422, "long_line")


@pytest.mark.parametrize("flags", ["", "-n1"])
async def test_a_yes_or_no_prompt_gets_an_enter_only_if_it_reads_lines(tmux, server, flags):
    script = f"read {flags} -p 'Go on? [y/N] ' a; sleep 0.5; echo; read -p 'Delete all? [Y/n] ' b; echo answered; cat"
    pane = tmux.session("sh", "bash", "-c", script)

    answer = await server.reply(await server.question("sh", "Go on"), option=1)

    assert answer.status == 200
    await server.question("sh", "Delete all")
    assert "answered" not in tmux.screen(pane)


@pytest.mark.skipif(sys.platform != "linux", reason="asks /proc what the script is doing")
async def test_a_script_that_reads_on_the_row_below_its_question(tmux, server):
    steps = "echo 'Remove? (yes/no)'; read a; echo 'Which folder'; read b; echo $a $b > got"
    tmux.session("sh", "bash", "-c", f"{steps}; read -p 'Sure? [Y/n] '; sleep 600; :")

    assert (await server.reply(await server.question("sh", "Remove"), option=2)).json["echo"] == "seen"
    assert (await server.reply(await server.card("sh", state="wait"), text="build")).json["echo"] == "seen"
    await server.reply(await server.question("sh", "Sure"), key="Enter")

    await server.card("sh", state="work")
    assert (tmux.folder / "got").read_text() == "no build\n"


async def test_a_retry_with_the_same_key_gets_the_first_outcome(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    card = await server.question("a")
    key = {"Idempotency-Key": "tap-1"}

    first, racing = await asyncio.gather(*(server.reply(card, option=1, headers=key) for _ in range(2)))
    later = await server.reply(card, option=1, headers=key)
    other = await server.reply(card, option=3, headers=key)

    assert first.status == 200
    assert first == racing == later
    assert (other.status, other.json["error"]) == (422, "key_reused")
    assert agent.received == "1"


async def test_settling_says_what_happened_even_after_a_crash_and_refuses_a_late_copy(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    await server.reply(await server.question("a", "lint"), option=1, headers={"Idempotency-Key": "arrived"})
    before = await server.question("a", "deploy")
    await server.stop(signal.SIGKILL)
    await server.start()
    card = await server.question("a", "deploy")

    assert (await server.call("POST", "/api/replies/arrived/settle")).json == {"sent": True, "echo": "seen"}
    assert (await server.call("POST", "/api/replies/lost/settle")).json == {"sent": False}
    assert (await server.reply(card, option=1, headers={"Idempotency-Key": "lost"})).status == 409
    assert card["id"] == before["id"]
    assert (await server.reply(before, option=1)).status == 409
    assert agent.received == "1"
