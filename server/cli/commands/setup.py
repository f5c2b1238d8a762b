import click


@click.command("setup")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and change nothing.")
@click.option("--remove", is_flag=True, help="Remove the service and its Tailscale mapping.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before making the changes.")
@click.option("--no-wait", is_flag=True, help="Do not offer a pairing code, or wait for anything.")
@click.option(
    "--tmux-socket",
    "tmux_sockets",
    multiple=True,
    metavar="PATH",
    help="Watch this tmux server instead of this shell's. May be repeated.",
)
@click.option("--https-port", type=click.IntRange(1, 65535), metavar="PORT", help="The tailnet port to use.")
@click.option("--loopback", is_flag=True, help="Use a loopback port even where a Unix socket is possible.")
@click.option("--no-tailscale", is_flag=True, help="Leave Tailscale alone.")
def command(
    dry_run: bool,
    remove: bool,
    yes: bool,
    no_wait: bool,
    tmux_sockets: tuple[str, ...],
    https_port: int | None,
    loopback: bool,
    no_tailscale: bool,
) -> None:
    """Run vigilo as a service, put it on your tailnet, and pair a phone.

    It shows what it will do first, and is safe to run again. The exit status is 1 while something is left
    to do, such as a line for an admin.
    """
    from vigilo import paths
    from vigilo.host.account import current_account
    from vigilo.host.carrying_out import carry_out, finish, print_list, show
    from vigilo.host.setup import Wishes, plan_removal, plan_setup

    account = current_account()
    wishes = Wishes(tmux_sockets, https_port, loopback, tailscale=not no_tailscale)
    setup = None if remove else plan_setup(account, wishes)
    plan = setup.plan if setup else plan_removal(account, wishes)
    show(plan)
    if remove and not (plan.steps or plan.for_admin):
        click.echo("There is nothing to remove.")
        return
    if dry_run:
        click.echo(
            "\nNothing was changed (--dry-run)." if plan.steps or plan.for_admin else "\nNothing to change."
        )
        return
    for_admin = carry_out(plan, ask=not yes)
    if setup:
        raise SystemExit(0 if finish(setup, for_admin, wait=not no_wait) else 1)
    if for_admin:
        print_list("Run this, or ask an admin to:", for_admin)
        click.echo("\nThen run `vigilo setup --remove` again.")
        raise SystemExit(1)
    click.echo(
        f"\nRemoved. Your tmux sessions, lingering, and the paired devices in {paths.state_folder()} stay."
    )
