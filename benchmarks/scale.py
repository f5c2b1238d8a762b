"""The standard load with 500 panes."""

from benchmarks.cost import cost_of
from benchmarks.latency import in_quiet_panes
from benchmarks.load import open_sheet, standard_load
from tests.harness.server import Server

PANES = 500


async def measure() -> dict[str, object]:
    with standard_load(PANES) as tmux:
        async with Server(tmux) as server, open_sheet(server) as phone:
            latency = await in_quiet_panes(
                tmux, "quiet", 10, lambda name, _, subject: phone.card(name, subject)
            )
    return {"question_to_card": latency, **await cost_of(PANES)}
