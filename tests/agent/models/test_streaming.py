import asyncio

import pytest

from agent.models.protocol import Message, Request
from agent.models.spec import ModelSpec
from agent.models.wire.reply_reader import ReplyReader
from tests.fakes.loopback import eventually
from tests.fakes.model import Drop, Failure, Reply

MESSAGES = (Message("user", "Six times two?"),)
ANSWER = "Six twos make 12, as 6 < 7 shows."


@pytest.fixture
def shown():
    return []


@pytest.fixture
def ask(shown):
    return Request(MESSAGES, on_text=shown.append)


def stream_through(request, pieces, model="fake"):
    reader = ReplyReader(request, ModelSpec(name=model, model=model))
    for piece in pieces:
        reader.received.add({"choices": [{"delta": {"content": piece}}]})
        reader.look()


async def test_text_shows_before_the_reply_ends(connect, ask, shown):
    hold = asyncio.Event()
    model, _ = await connect([Reply(ANSWER, thinking="perhaps 13", hold=hold)])
    call = asyncio.create_task(model.complete(ask))
    await eventually(lambda: ANSWER in shown)
    hold.set()
    assert (await call).text == ANSWER
    assert all(ANSWER.startswith(text) for text in shown)


@pytest.mark.parametrize(
    "content",
    [
        f"<think>perhaps 13</think>\n{ANSWER}<|im_end|>",
        f"[THINK]perhaps 13[/THINK]{ANSWER}",
        f"<|channel|>analysis<|message|>perhaps 13<|end|><|channel|>final<|message|>{ANSWER}",
    ],
)
def test_no_piece_of_thinking_or_of_a_tag_shows(ask, shown, content):
    stream_through(ask, content)
    assert shown[-1] == ANSWER
    assert all(ANSWER.startswith(text) for text in shown)


async def test_thinking_without_an_opening_tag_is_held_back_once_it_is_known(connect, ask, shown):
    model, _ = await connect(lambda _: Reply(f"perhaps 13, or else 14\n</think>\n{ANSWER}", pace=1e-3))
    await model.complete(ask)
    shown.clear()
    await model.complete(ask)
    assert shown[-1] == ANSWER
    assert all(ANSWER.startswith(text) for text in shown)


def test_the_text_that_is_told_grows_in_step_with_the_reply(ask, shown):
    told = []
    for pieces in (4_000, 16_000):
        shown.clear()
        stream_through(ask, ["word "] * pieces)
        told.append(sum(map(len, shown)))
    assert told[1] < 5 * told[0]


async def test_a_retry_begins_the_text_again(connect, ask, shown):
    cut = Failure(200, 'data: {"choices": [{"delta": {"content": "It is 13"}}]}\n\n')
    model, _ = await connect([cut, Drop(), "12"])
    await model.complete(ask)
    assert shown == ["It is 13", "", "12"]


@pytest.mark.parametrize(("rules", "settings", "refusals"), [({}, {"stream": False}, 0), ({"streams": False}, {}, 1)])
async def test_without_streams_the_text_comes_whole(connect, ask, shown, rules, settings, refusals):
    model, fake = await connect([ANSWER, ANSWER], rules, **settings)
    for _ in range(2):
        await model.complete(ask)
    assert (shown, len(fake.refused)) == ([ANSWER, ANSWER], refusals)
    assert not any("stream" in body for body in fake.requests)
