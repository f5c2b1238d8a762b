import pytest

from tests.harness.push import PushService


@pytest.fixture
async def service():
    async with PushService() as running:
        yield running


@pytest.fixture
async def phone(service, server):
    return await service.subscribe(server)
