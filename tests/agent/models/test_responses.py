"""OpenAI's Responses API, and the endpoints that refuse tools while a model reasons."""

import asyncio
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from agent.errors import Fault, ModelError
from agent.models.protocol import Completion, Message, Request
from agent.models.usage_count import UsageCount
from agent.types import Usage
from tests.agent.models.test_tool_calls import ASK, going_on, made
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, Endless, Failure, Reply, results_of
from tests.fakes.model_responses import event_bytes

REASONS = {"reasons": True}
COMPUTES = Reply("Let me see.", "I should compute", calls=(Call("python", {"code": "6 * 2"}), Call("python", '{"co')))

either_way = pytest.mark.parametrize("stream", [False, True])


def stream_of(*events):
    return Failure(200, b"".join(map(event_bytes, events)).decode(), {"Content-Type": "text/event-stream"})


def as_stored(completion):
    adapter = TypeAdapter(Completion)
    return adapter.validate_json(adapter.dump_json(completion))


def kinds(body):
    return [item.get("type") or item["role"] for item in body["input"]]


@either_way
async def test_openai_reasons_and_calls_tools_and_gets_its_reasoning_back(connect, stream):
    model, fake = await connect([COMPUTES, Reply("十二", cached_tokens=4)], REASONS, provider="openai", stream=stream)
    first = await model.complete(replace(ASK, temperature=0))
    second = await model.complete(going_on(as_stored(first)))

    assert (first.text, first.thinking, first.calls[0].arguments) == (
        "Let me see.",
        "I should compute",
        '{"code": "6 * 2"}',
    )
    assert (second.text, second.usage, fake.refused) == ("十二", Usage(1, 10, 5, 4), [])
    sent = fake.to_responses[1]
    assert kinds(sent) == ["user", "reasoning", "message", *["function_call"] * 2, *["function_call_output"] * 2]
    assert (sent["input"][2]["phase"], sent["store"]) == ("commentary", False)


async def test_a_draft_shows_as_it_grows_and_counts_if_it_is_cut_short(connect):
    model, _ = await connect([Reply("word " * 70, "hmm", hold=asyncio.Event())], REASONS, provider="openai")
    shown = [""]
    with UsageCount() as served:
        call = asyncio.create_task(model.complete(replace(ASK, on_text=shown.append)))
    await eventually(lambda: shown[-1].count("word") == 70)
    call.cancel()
    await asyncio.wait([call])
    assert (shown[1], served.usage.output_tokens, served.usage.estimated) == ("word", 101, True)


async def test_settings_for_chat_completions_keep_their_meaning(connect):
    extra = {"reasoning_effort": "none", "verbosity": "low", "seed": 1, "top_p": 0.9}
    model, fake = await connect(["A cat"], REASONS, provider="openai", max_tokens=900, extra_body=extra)
    await model.complete(Request((Message("user", "What is it?", ("data:image/png;base64,AA==",)),), 0.5))
    wanted = {"max_output_tokens": 900, "temperature": 0.5, "top_p": 0.9, "text": {"verbosity": "low"}}
    assert fake.to_responses[0].items() >= wanted.items()
    assert (fake.to_responses[0]["reasoning"]["effort"], fake.refused) == ("none", [])


@pytest.mark.parametrize(
    ("provider", "rules", "route"),
    [
        ("openai", REASONS | {"summaries": False, "streams": False}, "responses"),
        ("openai", {}, "responses"),
        ("openai", REASONS | {"responses": False}, "completions"),
        ("", REASONS | {"can_stop_reasoning": False}, "responses"),
        ("", REASONS | {"responses": False}, "completions"),
    ],
)
async def test_a_way_to_call_tools_is_found_once(connect, provider, rules, route):
    model, fake = await connect(lambda body: "12" if results_of(body) else COMPUTES, rules, provider=provider)
    request = replace(ASK, temperature=0.7, on_text=lambda text: None)
    first, *_ = await asyncio.gather(*(model.complete(request) for _ in range(3)))
    refusals = len(fake.refused)
    assert (await model.complete(going_on(first))).text == "12"
    assert ({path.rpartition("/")[2] for path in fake.paths}, len(fake.refused)) == ({route}, refusals)


async def test_where_there_is_no_way_the_model_takes_no_tools(connect):
    model, _ = await connect(["12"], REASONS | {"responses": False, "can_stop_reasoning": False})
    with pytest.raises(ModelError) as raised:
        await model.complete(ASK)
    assert raised.value.fault is Fault.NO_TOOLS
    assert (await model.complete(Request(ASK.messages))).text == "12"


@pytest.mark.parametrize(("rules", "provider"), [(REASONS | {"seal": "another:"}, "openai"), ({}, "")])
async def test_a_stored_turn_goes_on_where_its_reasoning_cannot_be_read(connect, rules, provider):
    before, _ = await connect([Call("python", {"code": "1"})], REASONS, provider="openai")
    after, fake = await connect(["12"], rules, provider=provider)
    first = as_stored(await before.complete(ASK))
    assert ((await after.complete(going_on(first))).text, made(first)) == ("12", [("python", {"code": "1"})])
    assert results_of(fake.requests[0]) == ["12"]


async def test_an_item_that_is_not_found_is_no_missing_route(connect):
    missing = Failure(404, {"error": {"message": "Item with id 'rs_1' not found."}})
    model, fake = await connect([COMPUTES, missing, "12"], REASONS, provider="openai")
    await model.complete(going_on(await model.complete(ASK)))
    assert ["reasoning" in kinds(body) for body in fake.to_responses] == [False, True, False]


@pytest.mark.parametrize(
    ("reply", "fault", "tries"),
    [
        (Reply("It is 1", finish="length"), Fault.NO_REPLY, 2),
        (Reply("It", finish="content_filter"), Fault.FILTERED, 1),
        (stream_of({"type": "response.output_text.delta", "delta": "It is 1"}), Fault.UNAVAILABLE, 5),
        (stream_of({"type": "error", "code": "insufficient_quota", "message": "No"}), Fault.BALANCE, 1),
        (stream_of({"type": "error", "error": {"code": "context_length_exceeded"}}), Fault.TOO_LONG, 1),
        (stream_of({"type": "response.failed", "response": {"error": {"code": "server_error"}}}), Fault.UNAVAILABLE, 5),
        (Failure(200, {"status": "failed", "error": {"code": "invalid_image", "message": "Bad"}}), Fault.REJECTED, 1),
        (Failure(200, "<html>"), Fault.UNAVAILABLE, 5),
        (Endless(b"x" * 99_000, b'{"output": "'), Fault.NO_REPLY, 1),
    ],
)
async def test_what_is_no_whole_reply_is_never_taken_for_one(connect, reply, fault, tries):
    model, fake = await connect(lambda body: reply, REASONS, provider="openai", stream=True)
    with pytest.raises(ModelError) as raised:
        await model.complete(ASK)
    assert (raised.value.fault, fake.calls) == (fault, tries)
