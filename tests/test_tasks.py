import asyncio
import gc

import pytest

from vigilo.errors import VigiloError
from vigilo.tasks import uninterrupted


@pytest.mark.parametrize(("error", "logged"), [(VigiloError("storage", "Full."), 0), (KeyError(), 1)])
async def test_abandoned_work_finishes_and_logs_only_a_real_fault(caplog, error, logged):
    began, may_end, ended = (asyncio.Event() for _ in range(3))

    async def work():
        began.set()
        await may_end.wait()
        ended.set()
        raise error

    caller = asyncio.create_task(uninterrupted(work()))
    await began.wait()
    caller.cancel()
    await asyncio.wait([caller])
    may_end.set()
    await ended.wait()
    await asyncio.sleep(0)
    gc.collect()

    assert caller.cancelled()
    assert len(caplog.records) == logged
