import click

from vigilo.cli.output import json_option, print_json, printable

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red", "skip": None}


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check everything between tmux and your phone, and say how to fix what is wrong.

    It changes nothing. The exit status is 1 if a check fails, and 0 if there are at most warnings.
    """
    import msgspec

    from vigilo.host.account import current_account
    from vigilo.host.doctor import examine

    findings = []
    for finding in examine(current_account()):
        findings.append(finding)
        if not as_json:
            status = click.style(f"{finding.status:<4}", fg=COLOURS[finding.status])
            click.echo(f"{status}  {finding.check:<11}  {printable(finding.message)}")
            if finding.fix:
                click.echo(f"{'':<19}Fix: {printable(finding.fix)}")
    statuses = [finding.status for finding in findings]
    if as_json:
        print_json({"ok": "fail" not in statuses, "checks": msgspec.to_builtins(findings)})
    else:
        click.echo(
            f"\n{statuses.count('ok')} ok, {statuses.count('warn')} to consider, {statuses.count('fail')} failed."
        )
    raise SystemExit(1 if "fail" in statuses else 0)
