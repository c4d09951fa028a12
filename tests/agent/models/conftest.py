from contextlib import AsyncExitStack, aclosing

import pytest

from agent.models.catalog import Models
from tests.fakes.model import FakeModel


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def connect(stack, monkeypatch):
    """Give a real client on a scripted endpoint, and the endpoint."""
    monkeypatch.setattr("agent.models.wire.retries.FIRST_BACKOFF", 0.001)

    async def connect(script, rules=None, **settings):
        fake = await stack.enter_async_context(FakeModel(script, **rules or {}))
        models = await stack.enter_async_context(aclosing(Models(fake.settings | settings, None, {})))
        return await models.open(), fake

    return connect
