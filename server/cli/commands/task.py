import click

from vigilo.cli import Commands
from vigilo.cli.task import deciding, reading, writing


@click.group("task", cls=Commands, commands=[*writing.COMMANDS, *deciding.COMMANDS, *reading.COMMANDS])
def command() -> None:
    """Put tasks on the board, where agents that you can see and answer work on them.

    Inside a worker, ID defaults to $VIGILO_TASK.
    """
