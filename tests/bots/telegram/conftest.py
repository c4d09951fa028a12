import asyncio

import pytest

from agent.text.language import Phrase
from bots.core import network
from bots.telegram.adapter import Telegram
from tests.fakes.loopback import eventually
from tests.fakes.telegram import FakeTelegram


class RecordingReception:
    menu = (("ask", Phrase("Ask a question", "提问")), ("new", Phrase("Start afresh", "重新开始")))

    def __init__(self):
        self.messages = []
        self.presses = []
        self.response = None

    async def before_storing(self, message):
        """A test replaces this in order to delay or fail."""

    async def receive(self, message):
        await self.before_storing(message)
        self.messages.append(message)

    amend = receive

    async def set_aside(self, message):
        await self.before_storing(message)

    async def press(self, press):
        self.presses.append(press)
        return self.response

    @property
    def texts(self):
        return [message.text for message in self.messages]


@pytest.fixture
def reception():
    return RecordingReception()


@pytest.fixture
async def telegram():
    async with FakeTelegram() as fake:
        yield fake


@pytest.fixture
async def connect(telegram):
    """Makes adapters, and closes them afterwards."""
    adapters = []

    def make(token=telegram.token, **options):
        adapters.append(Telegram(token, **{"api_url": telegram.url, **options}))
        return adapters[-1]

    yield make
    for adapter in adapters:
        await adapter.aclose()


@pytest.fixture
def adapter(connect):
    return connect()


@pytest.fixture
async def listen(connect, reception, monkeypatch):
    """Starts an adapter listening, until the test ends."""
    monkeypatch.setattr(network, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(network, "LONGEST_PAUSE", 0.05)
    tasks = []

    def start(adapter):
        tasks.append(asyncio.create_task(adapter.listen(reception)))
        return tasks[-1]

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
async def heard(telegram, adapter, reception, listen):
    """Waits until every update is confirmed, and returns the messages that reached the reception."""
    listen(adapter)

    async def wait():
        await eventually(lambda: not telegram.unconfirmed)
        return reception.messages

    return wait
