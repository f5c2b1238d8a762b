"""Answers through the API to a real prompt library, whose confirm acts on the letter alone."""

import sys

import pytest

pytest.importorskip("questionary")


def ask(tmux, *questions):
    answers = ", ".join(f"q.{question}.ask()" for question in questions)
    program = f"import questionary as q; print('got', [{answers}]); input()"
    return tmux.session("tool", sys.executable, "-c", program)


@pytest.mark.parametrize("second", ["Force push?", "Tag it?"])
async def test_two_confirms_in_a_row_get_one_answer(tmux, server, second):
    pane = ask(tmux, "confirm('Tag it?')", f"confirm({second!r})")
    first = await server.question("tool", "Tag it?")
    assert (await server.reply(first, option=1)).status == 200
    card = await server.card("tool", lambda card: card["fingerprint"] != first["fingerprint"], state="ask")
    assert card["ask"]["prompt"] == second
    await server.reply(card, option=2)
    await tmux.shows(pane, "got [True, False]")


async def test_a_checkbox_submits_what_was_tapped(tmux, server):
    pane = ask(tmux, "checkbox('Bumps?', [q.Choice('a', checked=True), q.Separator(), 'b', 'c'])")
    await server.reply(await server.question("tool", "Bumps?"), options=[3])
    await tmux.shows(pane, "got [['c']]")
