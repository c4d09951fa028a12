import asyncio
import time
import traceback
from contextlib import aclosing

import pytest

from agent.errors import Fault, ModelError
from agent.models.protocol import Completion, Message, Request
from agent.models.spec import ModelSpec
from agent.models.wire.client import Client
from agent.types import Usage
from tests.fakes.loopback import eventually
from tests.fakes.model import Drop, Failure, FakeModel, Hang, Reply
from tests.fakes.proxy import FakeProxy

MESSAGES = (Message("user", "Six times two?"),)
ASK = Request(MESSAGES)
KEY = "sk-fake-key"

either_way = pytest.mark.parametrize("stream", [False, True])


def error(status, message="", headers=None, **fields):
    return Failure(status, {"error": {"message": message, **fields}}, headers or {})


async def failure_of(model, request=ASK):
    with pytest.raises(ModelError) as raised:
        await model.complete(request)
    return raised.value


@either_way
@pytest.mark.parametrize(
    "reply",
    [
        Reply("十二, or 12", thinking="perhaps 13"),
        Reply("十二, or 12", thinking="perhaps 13", thinking_field="reasoning"),
        Reply("<think>perhaps 13</think>\n\n十二, or 12"),
        Reply("perhaps 13</think>十二, or 12"),
        Reply("<thinking>perhaps 13</thinking>十二, or 12"),
    ],
)
async def test_thinking_is_kept_apart(connect, stream, reply):
    model, _ = await connect([reply], stream=stream)
    assert await model.complete(ASK) == Completion("十二, or 12", Usage(1, 10, 5), "perhaps 13")


@either_way
@pytest.mark.parametrize(
    "reply",
    [Reply("", thinking="perhaps 12"), Reply("  \n"), Reply("<think>perhaps 12"), Reply("It is 1", finish="length")],
)
async def test_an_empty_or_cut_off_reply_is_retried_once_and_billed(connect, stream, reply):
    model, _ = await connect(lambda _: reply, stream=stream)
    failure = await failure_of(model)
    assert (failure.fault, failure.usage) == (Fault.NO_REPLY, Usage(2, 20, 10))
    assert "12" not in str(failure)


async def test_a_cut_off_reply_gets_more_room_up_to_the_limit(connect):
    model, fake = await connect([Reply("It is", finish="length"), "It is 12"], max_tokens=150)
    assert await model.complete(Request(MESSAGES, max_tokens=100)) == Completion("It is 12", Usage(2, 20, 10))
    assert [body["max_tokens"] for body in fake.requests] == [100, 150]


@pytest.mark.parametrize(
    "starved",
    [
        Reply(thinking="Let me", finish="length"),
        Reply("<think>Let me", finish="length"),
        Reply(finish="length", usage={"completion_tokens_details": {"reasoning_tokens": 8}}),
    ],
)
async def test_a_model_found_to_think_is_not_starved_again(connect, starved):
    model, fake = await connect([starved, "B", "C"], max_tokens=9000)
    for _ in range(2):
        await model.complete(Request(MESSAGES, max_tokens=8))
    assert [body["max_tokens"] for body in fake.requests] == [8, 9000, 9000]


@pytest.mark.parametrize(
    ("response", "fault", "advice"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), Fault.KEY, "LLM_API_KEY"),
        (error(401, "Your api key: sk-fa****-key is invalid"), Fault.KEY, "LLM_API_KEY"),
        (Failure(400, [{"error": {"message": "API key not valid"}}]), Fault.KEY, "LLM_API_KEY"),
        (error(402, "Insufficient Balance"), Fault.BALANCE, "LLM_API_KEY"),
        (error(200, "No credit", code=402), Fault.BALANCE, "LLM_API_KEY"),
        (error(429, type="insufficient_quota"), Fault.BALANCE, "quota"),
        (error(429, code="project_spend_limit_exceeded"), Fault.BALANCE, "quota"),
        (error(429, code="1113"), Fault.BALANCE, "no balance, or the key belongs to a plan"),
        (error(429, code="1308"), Fault.BALANCE, "quota"),
        (error(400, code="1211"), Fault.UNKNOWN_MODEL, "LLM_MODEL"),
        (error(400, "Model Not Exist"), Fault.UNKNOWN_MODEL, "LLM_MODEL"),
        (Failure(404, "<html>Nothing here</html>"), Fault.UNKNOWN_MODEL, "LLM_BASE_URL"),
        (error(400, code="1301"), Fault.FILTERED, "filter"),
        (error(400, "Content Exists Risk"), Fault.FILTERED, "filter"),
        (error(403, "Your input was flagged"), Fault.FILTERED, "filter"),
        (Reply("Well", finish="sensitive"), Fault.FILTERED, "filter"),
        (error(400, code="1261"), Fault.TOO_LONG, "LLM_WINDOW"),
        (error(400, "This model's maximum context length is 4096"), Fault.TOO_LONG, "LLM_WINDOW"),
        (error(400, "Unknown field: colour"), Fault.REJECTED, "colour"),
        (error(429, headers={"Retry-After": "3600"}), Fault.UNAVAILABLE, "Try again later"),
        (error(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), Fault.UNAVAILABLE, "Try again later"),
    ],
)
async def test_a_lasting_failure_stops_at_once_and_keeps_the_key_secret(connect, response, fault, advice):
    model, fake = await connect([response])
    failure = await failure_of(model)
    assert (failure.fault, fake.calls) == (fault, 1)
    assert advice in str(failure)
    assert "sk-fa" not in "".join(traceback.format_exception(failure))


@either_way
@pytest.mark.parametrize(
    "response",
    [
        error(500),
        error(429, code="1302"),
        error(402, headers={"Retry-After": "0"}),
        error(200, "Upstream failed", code=502),
        Failure(200, "<html>Gateway</html>"),
        Failure(200, "\n\n", {"Content-Type": "application/json"}),
        Failure(200, {"choices": None}),
        Failure(200, {"choices": ["odd"]}),
        Failure(200, 'data: {"error": {"message": "Overloaded"}}\n\n', {"Content-Type": "text/event-stream"}),
        Reply("It is 1", finish="network_error"),
        Drop(),
        Drop("It is 1"),
    ],
)
async def test_a_passing_failure_is_retried(connect, stream, response):
    model, _ = await connect([response, "12"], stream=stream)
    assert (await model.complete(ASK)).text == "12"


@pytest.mark.parametrize(("status", "tries"), [(503, 5), (429, 10)])
async def test_retries_end(connect, status, tries):
    model, fake = await connect(lambda _: Failure(status))
    assert ((await failure_of(model)).fault, fake.calls) == (Fault.UNAVAILABLE, tries)


async def test_retry_after_is_obeyed(connect):
    model, _ = await connect([error(429, headers={"Retry-After": "0.3"}), "12"])
    began = time.monotonic()
    await model.complete(ASK)
    assert time.monotonic() - began >= 0.29


@either_way
async def test_blank_lines_do_not_outlive_the_deadline(connect, stream):
    model, _ = await connect(lambda _: Hang(chatter=True), stream=stream, timeout=0.05)
    assert "no reply within 0.05 s" in str(await failure_of(model))


@either_way
async def test_cancelling_closes_the_connection(connect, stream):
    model, fake = await connect([Hang(chatter=True)], stream=stream)
    call = asyncio.create_task(model.complete(ASK))
    await eventually(lambda: fake.in_flight)
    call.cancel()
    await eventually(lambda: not fake.in_flight)
    assert fake.calls == 1


@pytest.mark.parametrize(
    ("provider", "temperature", "fields"),
    [
        ("", 0, {"temperature": 0, "max_tokens": 50}),
        ("zhipu", 0, {"max_tokens": 900}),
        ("zhipu", 1.3, {"temperature": 0.99, "max_tokens": 900}),
    ],
)
async def test_each_provider_gets_its_own_fields(connect, provider, temperature, fields):
    model, fake = await connect(["12"], provider=provider, max_tokens=900, extra_body={"seed": 1})
    await model.complete(Request(MESSAGES, temperature, 50, prefill="It is"))
    messages = [{"role": "user", "content": "Six times two?"}]
    assert fake.requests == [{"model": "fake", "messages": messages, "seed": 1, **fields}]


async def test_fields_that_the_endpoint_rejects_are_not_sent_again(connect):
    rejections = [error(400, "Use 'max_completion_tokens' instead"), error(400, "`temperature` is deprecated")]
    model, fake = await connect([*rejections, "12", "12"])
    for _ in range(2):
        await model.complete(Request(MESSAGES, 0, 50))
    assert fake.requests[3].keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize("sent", ["It is 12", " 12", "</think> 12"])
async def test_a_prefill_begins_the_text_once_and_is_no_reply_alone(stack, sent):
    fake = await stack.enter_async_context(FakeModel([sent.removesuffix(" 12"), sent]))
    async with aclosing(Client(ModelSpec(name="local", model="local", base_url=fake.url, prefills=True))) as model:
        assert (await model.complete(Request(MESSAGES, prefill="It is"))).text == "It is 12"
    assert fake.requests[1]["messages"][-1] == {"role": "assistant", "content": "It is"}


@pytest.mark.parametrize(("thinks", "stop"), [(False, ["\n```"]), (True, None)])
async def test_a_reply_begun_as_code_ends_with_it_unless_code_may_stand_in_its_thinking(stack, thinks, stop):
    fake = await stack.enter_async_context(FakeModel(["print(12)"]))
    spec = ModelSpec(name="local", model="local", base_url=fake.url, prefills=True, thinks=thinks)
    async with aclosing(Client(spec)) as model:
        await model.complete(Request(MESSAGES, prefill="```python\n"))
    assert fake.requests[0].get("stop") == stop


async def test_images_go_as_parts(connect):
    model, fake = await connect(["A cat"])
    await model.complete(Request((Message("user", "What is it?", ("data:image/png;base64,AA==",)),)))
    assert fake.requests[0]["messages"][0]["content"] == [
        {"type": "text", "text": "What is it?"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}},
    ]


async def test_no_other_key_is_sent(connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    model, fake = await connect(["12"], api_key="")
    await model.complete(ASK)
    assert "sk-for-openai" not in str(fake.headers[0])


async def test_concurrency_backs_off_and_recovers(connect):
    crowded = True
    refused = 0

    async def provider(_):
        nonlocal refused
        if crowded and fake.in_flight > 4:
            refused += 1
            return Failure(429)
        await asyncio.sleep(0.01)
        return "12"

    model, fake = await connect(provider, concurrency=16)
    await asyncio.gather(*(model.complete(ASK) for _ in range(100)))
    assert refused < 60

    crowded = False
    await asyncio.gather(*(model.complete(ASK) for _ in range(64)))
    fake.script = lambda _: Hang()
    calls = [asyncio.create_task(model.complete(ASK)) for _ in range(20)]
    await eventually(lambda: fake.in_flight == 16)
    for call in calls:
        call.cancel()
    assert fake.most_in_flight == 16


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_model_has_its_own_proxy(connect, stack, scheme):
    proxy = await stack.enter_async_context(FakeProxy(scheme, ("me", "p@ss word")))
    model, _ = await connect(["12"], proxy=proxy.url)
    assert (await model.complete(ASK)).text == "12"
    assert len(proxy.targets) == 1


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_proxy_that_refuses_is_named_without_its_password(connect, stack, scheme):
    proxy = await stack.enter_async_context(FakeProxy(scheme, ("me", "right")))
    model, _ = await connect(["12"], proxy=proxy.url.replace("right", "hunter2"))
    message = str(await failure_of(model))
    assert "LLM_PROXY" in message
    assert "hunter2" not in message
