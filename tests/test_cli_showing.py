"""What the command line shows before it answers."""

import sys

from tests.browser.pages import PANES
from tests.harness.server import run_cli


async def test_before_enter_it_says_which_option_is_highlighted_and_which_lasts(tmux, server):
    tmux.replay("real", PANES / "claude" / "v21-ask-bash-rm-cursor2-80x24.ansi")
    await server.question("real")

    ran = await run_cli("reply", "real", "--key", "Enter", stdin="n\n")

    [row] = [line for line in ran.err.splitlines() if "highlighted" in line]
    assert row.strip().startswith("2. ")
    assert "lasts beyond this question" in row


async def test_a_dialog_without_options_is_shown_as_its_screen(tmux, server):
    tmux.replay("real", PANES / "shell" / "whiptail-80x24.ansi")
    await server.question("real")

    assert "<No>" in (await run_cli("reply", "real", "--key", "Enter", stdin="n\n")).err


async def test_a_secret_can_come_from_standard_input(tmux, server):
    script = "import getpass; print('got', len(getpass.getpass('Password: '))); input()"
    pane = tmux.session("sudo", sys.executable, "-c", script)
    card = await server.card("sudo", secret=True)

    unconfirmed = await run_cli("reply", "sudo", "-", stdin="hunter22\n")
    ran = await run_cli("reply", "sudo", "-", "--fingerprint", card["fingerprint"], stdin="hunter22\n")

    assert (unconfirmed.status, ran.status) == (2, 0)
    await tmux.shows(pane, "got 8")


async def test_ls_names_the_command_and_the_error(tmux, server):
    tmux.replay("asks", PANES / "claude" / "v21-ask-bash-deploy-80x24.ansi")
    tmux.replay("failed", PANES / "qwen" / "api-error-80.ansi")
    await server.question("asks")
    await server.card("failed", state="wait")

    listing = (await run_cli("ls")).out

    assert "npm run deploy" in listing
    assert "API Error" in listing


async def test_the_help_cuts_no_summary_short():
    assert "...\n" not in (await run_cli("--help")).out.partition("Commands:")[2]
