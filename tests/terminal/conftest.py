import pytest

from tests.terminal.rig import Desk


@pytest.fixture
def desk(tmux):
    """Attaches an ordinary tmux client to a session, as a person at a desk would."""
    desks = []

    async def attach(session, size=(160, 45)):
        desks.append(Desk(tmux, session, size))
        await desks[-1].ready()
        return desks[-1]

    yield attach
    for each in desks:
        each.leave()
