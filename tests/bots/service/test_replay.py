from contextlib import aclosing
from dataclasses import dataclass, field, replace

import pytest

from agent.models.protocol import Message, Request, ToolSpec
from agent.steps import StepKind
from agent.tools.protocol import ToolResult
from agent.types import Attachment, Source
from bots.service.engine import Engine
from bots.service.replay import Replay, replayed
from bots.service.replay_keys import ReplayKeys
from bots.settings import Settings
from tests.fakes.model import Call, FakeModel, Reply

ASKED = Request((Message("user", "It's 6 × 7?\n"),))


@dataclass
class Tickets:
    """A tool that must not be called twice for one request."""

    opened: list = field(default_factory=list)
    spec = ToolSpec("open_ticket", "Open a ticket.", {"type": "object", "properties": {}})
    step = StepKind.PYTHON

    async def __call__(self, arguments):
        self.opened.append(arguments)
        number = len(self.opened)
        return ToolResult(f"#{number}", sources=(Source("Desk", "", "Open", 1),), files=(Attachment("t.txt", id="ab"),))


@pytest.fixture
async def model():
    async with FakeModel() as fake:
        yield fake


@pytest.fixture
async def restarted(store, model):
    """Each call gives the toolkit that the question would have after one more restart."""
    settings = Settings(**{name.lower(): value for name, value in model.environment.items()})
    async with aclosing(Engine(settings, print)) as engine:

        async def toolkit():
            plain = replace(await engine.toolkit(), panel=(await engine.models.open("other"),))
            return replayed(plain, Replay(store.calls, "q", (await store.calls.results(["q"]))["q"]))

        yield toolkit


def test_keys_keep_their_stated_form():
    keys = ReplayKeys()
    # The SHA-256 of ["model","fake",{"messages":[{"role":"user","text":"It's 6 \u00d7 7?\n"}]}]
    assert keys.next("model", "fake", ASKED) == "2:e69d44d586adede29827a4458b062bf9:1"
    assert keys.next("model", "fake", replace(ASKED, on_text=print)) == "2:e69d44d586adede29827a4458b062bf9:2"
    assert ReplayKeys().next("tool", "t", {"a": 1, "b": 2}) == ReplayKeys().next("tool", "t", {"b": 2, "a": 1})


async def test_a_streamed_exchange_with_tools_is_replayed_whole_and_no_tool_is_called_again(restarted, model):
    model.script = [Reply(calls=(Call("open_ticket", {"about": "VAT"}),)), "Done."]
    tickets, runs = Tickets(), []
    for _ in range(2):
        toolkit, drafts = await restarted(), []
        request = replace(ASKED, tools=(tickets.spec,), on_text=drafts.append)
        asking = await toolkit.model.complete(request)
        result = await toolkit.call(tickets, {"about": "VAT"})
        turns = (*request.messages, asking.as_message(), Message("tool", result.text, call_id=asking.calls[0].id))
        runs.append((asking, result, await toolkit.model.complete(replace(request, messages=turns)), drafts[-1]))

    assert runs[0] == runs[1]
    assert runs[1][-1] == "Done."
    assert (model.calls, len(tickets.opened)) == (2, 1)


async def test_each_member_of_a_panel_gets_its_own_reply_back(restarted, model):
    model.script = lambda body: f"From {body['model']}"
    first = await restarted()
    await first.model.complete(ASKED)
    await first.panel[0].complete(ASKED)

    again = await restarted()
    assert (await again.panel[0].complete(ASKED)).text == "From other"
    assert (await again.model.complete(ASKED)).text == "From fake"
    assert model.calls == 2
