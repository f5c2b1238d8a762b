"""Thin commands over the HTTP API. Each module of `commands` is one, loaded only when it is run."""

import importlib
import pkgutil
from typing import Any, cast

import click

from vigilo.cli import commands
from vigilo.cli.output import print_error
from vigilo.errors import VigiloError


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each with its whole first sentence, which click would cut short."""
        found = ((name, self.get_command(ctx, name)) for name in self.list_commands(ctx))
        with formatter.section("Commands"):
            formatter.write_dl([(name, each.get_short_help_str(200)) for name, each in found if each])


class _Modules(Commands):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return cast(click.Command, importlib.import_module(f"{commands.__name__}.{cmd_name}").command)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VigiloError as error:
            print_error(error.message)
            ctx.exit(1)


@click.group(cls=_Modules, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vigilo-tmux")
def vigilo() -> None:
    """Watch the coding agents in your tmux from a phone, and answer them with one tap.

    Start with `vigilo serve`, or with `vigilo demo` if you have no agent running.
    """
