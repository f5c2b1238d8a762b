import pytest

from tests.harness.board import running_board


@pytest.fixture
async def board(tmux):
    async with running_board(tmux) as running:
        yield running
