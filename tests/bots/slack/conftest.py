import asyncio
from contextlib import AsyncExitStack, suppress

import pytest
from aiohttp import web

from agent.text.language import Phrase
from bots.slack.adapter import Slack
from tests.fakes.loopback import eventually, serving
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET, FakeSlack


class RecordingReception:
    menu = tuple((name, Phrase(name, name)) for name in ("allow", "ask", "eval", "help", "mode", "new"))

    def __init__(self):
        self.messages = []
        self.presses = []
        self.outcome = None  # of a press
        self.broken = False

    async def receive(self, message):
        self._store(self.messages, message)

    async def amend(self, now, was):
        self._store(self.messages, now)

    async def known(self, platform, since, limit):
        return []

    async def press(self, press):
        self._store(self.presses, press)
        return self.outcome

    def _store(self, record, entry):
        if self.broken:
            raise OSError("The disk is full")
        record.append(entry)


@pytest.fixture(autouse=True)
def patient_look_ups(monkeypatch):
    """A loaded machine must not pass for a slow Slack."""
    for module in ("incoming.intake", "people", "incoming.translation"):
        monkeypatch.setattr(f"bots.slack.{module}.INTAKE_DEADLINE", 30)


@pytest.fixture
def reception():
    return RecordingReception()


@pytest.fixture
async def slack():
    async with FakeSlack() as fake:
        fake.delivery.retry_after = 60
        yield fake


@pytest.fixture
async def bot(slack):
    adapter = Slack(BOT_TOKEN, app_token=APP_TOKEN, api_url=slack.url)
    yield adapter
    await adapter.aclose()


@pytest.fixture
async def listen(bot, reception):
    """Starts an adapter listening, until the end of the test."""
    tasks = []

    def start(adapter=bot):
        tasks.append(asyncio.create_task(adapter.listen(reception)))

    yield start
    for task in tasks:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@pytest.fixture
def transport():
    return "socket"


@pytest.fixture
async def heard(transport, slack, reception, listen):
    """Connects the bot. Await it for the messages received since last time, once Slack has every acknowledgement."""

    async def settle():
        await eventually(lambda: not slack.delivery.pending)
        messages, reception.messages = reception.messages, []
        return messages

    async with AsyncExitStack() as stack:
        if transport == "socket":
            listen()
        else:
            adapter = Slack(BOT_TOKEN, signing_secret=SIGNING_SECRET, api_url=slack.url)
            stack.push_async_callback(adapter.aclose)
            app = web.Application()
            app.add_routes(adapter.routes(reception))
            slack.deliver_by_http(await stack.enter_async_context(serving(app)))
        yield settle
