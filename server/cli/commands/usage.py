"""The status line hook starts here, so each command imports what it needs only when it runs."""

import click


@click.group("usage", invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Show quota windows, tokens and cost, with their sources."""
    if context.invoked_subcommand is None:
        from vigilo.usage import console

        console.show(as_json)


@command.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False, resolve_path=True))
def allow(path: str) -> None:
    """Count the tokens in the logs under PATH, from now on.

    Claude Code keeps its logs in ~/.claude/projects, and Codex in ~/.codex/sessions. Only counters and
    timestamps are taken.
    """
    from vigilo.usage import console

    console.allow(path)


@command.command()
@click.argument("path", type=click.Path())
def forget(path: str) -> None:
    """Stop reading PATH, and erase what was counted from it."""
    from vigilo.usage import console

    console.forget(path)


@command.command(context_settings={"allow_interspersed_args": False})
@click.argument("wrapped", nargs=-1, metavar="[COMMAND]...")
def statusline(wrapped: tuple[str, ...]) -> None:
    """Take usage from Claude Code, as its status line command.

    It prints nothing of its own. COMMAND, your existing status line, gets the same input and prints as
    before. In ~/.claude/settings.json:

    \b
    "statusLine": {"type": "command", "command": "vigilo usage statusline"}
    """
    from vigilo.usage import hook

    hook.run(wrapped)
