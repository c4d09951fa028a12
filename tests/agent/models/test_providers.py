"""The ways in which OpenAI-compatible servers differ."""

import json
from contextlib import aclosing

import pytest

from agent.errors import Fault, ModelError
from agent.models.catalog import Models
from agent.models.protocol import Message, Request
from agent.types import Usage
from tests.fakes.model import Endless, Failure, FakeModel, Hang, Reply

ASK = Request((Message("user", "Six times two?"),))
THREAD = Request((Message("system", "Be brief."), Message("user", "Ann: 6 × 2?"), Message("user", "Bo: in words")))
AFFORD = (
    "This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford"
)

either_way = pytest.mark.parametrize("stream", [False, True])


def error(status, message, **fields):
    return Failure(status, {"error": {"message": message, **fields}}, {})


def events(*deltas):
    return "".join(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n" for delta in deltas)


@pytest.fixture
def catalog(stack):
    async def catalog(script=(), settings=None, **options):
        fake = await stack.enter_async_context(FakeModel(script))
        models = Models(fake.settings | (settings or {}), options.pop("file", None), {}, **options)
        return await stack.enter_async_context(aclosing(models)), fake

    return catalog


async def test_requests_go_through_the_sdk(connect):
    model, fake = await connect(["12"])
    await model.complete(ASK)
    assert fake.headers[0]["User-Agent"].startswith("AsyncOpenAI")


@pytest.mark.parametrize("rules", [{"alternate": True}, {"system": False}, {"alternate": True, "system": False}])
async def test_a_conversation_is_reshaped_once(connect, rules):
    model, fake = await connect(["twelve", "twelve"], rules)
    await model.complete(THREAD)
    refusals = len(fake.refused)
    await model.complete(THREAD)
    assert len(fake.refused) == refusals == 1
    assert all(message.text in str(fake.requests[1]["messages"]) for message in THREAD.messages)


@either_way
@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ({"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 930}, Usage(1, 20, 910)),
        ({"prompt_tokens": 20, "completion_tokens": 1, "reasoning_tokens": 386}, Usage(1, 20, 387)),
        ({"prompt_tokens": 20, "completion_tokens": 90, "reasoning_tokens": 80, "total_tokens": 110}, Usage(1, 20, 90)),
        ({"prompt_tokens": "20", "completion_tokens": "10", "total_tokens": None}, Usage(1, 20, 10)),
        ({"prompt_tokens": 20, "completion_tokens": 10, "cost": 0.25}, Usage(1, 20, 10, cost=0.25)),
        (
            {
                "input_tokens": 2,
                "output_tokens": 1,
                "cost": 1,
                "is_byok": True,
                "cost_details": {"upstream_inference_cost": 19},
            },
            Usage(1, 2, 1, cost=20),
        ),
        ({}, Usage(1, 4, 2, estimated=True)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, Usage(1, 4, 2, estimated=True)),
    ],
)
async def test_usage_is_what_will_be_billed(connect, stream, counts, usage):
    model, _ = await connect([Reply("twelve", usage=counts)], stream=stream)
    assert (await model.complete(ASK)).usage == usage


@either_way
@pytest.mark.parametrize(
    "body",
    [
        {"choices": [{"message": {"content": [{"type": "thinking", "thinking": [{"text": "hm"}]}, {"text": "12"}]}}]},
        {"choices": [{"message": {"content": 12, "reasoning": "hm"}, "finish_reason": "STOP"}]},
        events({"reasoning_content": "hm"}, {"content": "1"}, {"content": "2"}) + "data: [DONE]",
        "\ufeff: hello\r\n" + events({"content": "<think>hm</think>12"}).replace("\n", "\r\n") + "data:[DONE]\r\n",
        "\ufeff" + events({"reasoning": "hm"}, {"content": "12"}).replace("\n\n", "\n") + "data: [DONE]",
        ': waiting\n\n{"choices": [{"message": {"content": "12", "reasoning": "hm"}, "finish_reason": "stop"}]}',
    ],
)
async def test_a_reply_is_read_in_whichever_shape_it_comes(connect, stream, body):
    model, _ = await connect([Failure(200, body)], stream=stream)
    completion = await model.complete(ASK)
    assert (completion.text, completion.thinking) == ("12", "hm")


@either_way
@pytest.mark.parametrize(
    ("sent", "text"),
    [
        ("<|begin_of_box|>5609<|end_of_box|>", "5609"),
        ("5609<|im_end|>", "5609"),
        ("5609<｜end▁of▁sentence｜>", "5609"),
        ("Strip the <think> tag before you parse the reply", "Strip the <think> tag before you parse the reply"),
        ("Done \ud83d", "Done \ufffd"),
        ("Done\ud83d\ude00", "Done😀"),  # a stream parts the halves
    ],
)
async def test_the_text_is_what_the_model_meant(connect, stream, sent, text):
    model, _ = await connect([sent], stream=stream)
    assert (await model.complete(Request((Message("user", "Half a pair: \udc00"),)))).text == text


@pytest.mark.parametrize(
    ("response", "fault", "cause"),
    [
        (error(403, "Insufficient user quota"), Fault.BALANCE, "out of balance or quota"),
        (error(403, "用户额度不足"), Fault.BALANCE, "out of balance or quota"),
        (error(403, "Your subscription payment is past due"), Fault.BALANCE, "past due"),
        (error(403, "Country, region, or territory not supported"), Fault.FORBIDDEN, "serve the region"),
        (error(400, "User location is not supported for the API use."), Fault.FORBIDDEN, "serve the region"),
        (error(429, "Daily limit reached for free models"), Fault.BALANCE, "quota"),
        (error(429, "Rate limit exceeded: free-models-per-day"), Fault.BALANCE, "quota"),
        (error(429, "套餐已到期", code="1309"), Fault.BALANCE, "has expired"),
        (error(429, "套餐暂未开放权限", code="1311"), Fault.FORBIDDEN, "account or plan"),
        (error(402, f"{AFFORD} 22."), Fault.BALANCE, "LLM_MAX_TOKENS"),
        (
            error(400, "Provider returned error", metadata={"raw": '{"error": {"message": "prompt is too long"}}'}),
            Fault.TOO_LONG,
            "prompt is too long",
        ),
        (Failure(404, "404 page not found"), Fault.UNKNOWN_MODEL, "LLM_BASE_URL"),
        (Endless(b"x" * 9000, status=400), Fault.REJECTED, "xxx"),
        (Endless(b"x" * 99_000, b'{"choices": "'), Fault.NO_REPLY, "16 MB"),
        (Endless(events({"content": "again " * 999}).encode()), Fault.NO_REPLY, "1,000,000 characters"),
    ],
)
async def test_a_lasting_refusal_names_its_cause_and_is_not_retried(connect, response, fault, cause):
    model, fake = await connect([response])
    with pytest.raises(ModelError, match=cause) as raised:
        await model.complete(ASK)
    assert (raised.value.fault, fake.calls) == (fault, 1)


async def test_a_cap_that_the_credit_does_not_cover_is_lowered(connect):
    model, fake = await connect([error(402, f"{AFFORD} 3000."), "12"])
    assert (await model.complete(ASK)).text == "12"
    assert fake.requests[1]["max_tokens"] == 2700


async def test_an_unknown_thinking_model_is_given_room_and_its_own_temperature(connect):
    model, fake = await connect([Reply(thinking="Let me", finish="length"), "Correct"])
    assert (await model.complete(Request(ASK.messages, temperature=0, max_tokens=300))).text == "Correct"
    assert fake.requests[1].keys() == {"model", "messages"}


@pytest.mark.parametrize(
    ("settings", "greedy"),
    [
        ({"model": "gemini-3-flash"}, False),
        ({"provider": "deepseek"}, False),
        ({"provider": "deepseek", "extra_body": {"thinking": {"type": "disabled"}}}, True),
    ],
)
async def test_a_model_known_to_think_is_never_greedy(connect, settings, greedy):
    model, fake = await connect(["12"], **settings)
    await model.complete(Request(ASK.messages, temperature=0))
    assert ("temperature" in fake.requests[0]) == greedy


async def test_an_address_may_have_a_query(stack):
    fake = await stack.enter_async_context(FakeModel(["12"]))
    async with aclosing(
        Models(fake.settings | {"base_url": f"{fake.url}/?api-version=2026-10-01"}, None, {})
    ) as models:
        await (await models.open()).complete(ASK)
    assert fake.paths == ["/v1/chat/completions?api-version=2026-10-01"]


@pytest.mark.parametrize(
    "settings", [{"base_url": "http://localhost:11434/"}, {"provider": "ollama", "base_url": "http://localhost:1/api"}]
)
def test_an_ollama_address_gets_its_v1(settings):
    assert Models(settings | {"model": "qwen3"}, None, {}).spec().base_url.endswith("/v1")


async def test_a_hung_model_is_tried_twice_and_leaves_time_for_the_fallback(catalog, caplog):
    models, fake = await catalog(
        lambda body: Hang() if body["model"] == "fake" else "12", fallback="spare", question_seconds=1
    )
    assert (await (await models.open()).complete(ASK)).fallback == "spare"
    assert [(body["model"], "stream" in body) for body in fake.requests] == [
        ("fake", False),
        ("fake", True),
        ("spare", False),
    ]
    assert "no reply within 0.4 s" in caplog.text


async def test_a_short_timeout_leaves_time_for_more_tries(connect):
    model, _ = await connect([Hang(), Hang(), Hang(), "12"], timeout=0.3)
    assert (await model.complete(ASK)).text == "12"


async def test_a_reply_that_keeps_streaming_is_not_hung(connect):
    model, fake = await connect([Reply("word " * 40, pace=0.02)], stream=True, timeout=0.4)
    assert (len((await model.complete(ASK)).text.split()), fake.calls) == (40, 1)


@pytest.mark.parametrize(
    ("entry", "settings", "in_force"),
    [
        ({"context_length": 200_000, "architecture": {"input_modalities": ["text", "image"]}}, {}, (200_000, True)),
        ({"max_model_len": "8192"}, {}, (8192, False)),
        ({"max_context_length": 131_072, "capabilities": {"vision": True}}, {"window": 9000}, (9000, True)),
        ({"input_modalities": ["image"]}, {"vision": False}, (32_768, False)),
        ({"meta": {"n_ctx_train": 131_072}, "context_length": 0}, {}, (32_768, False)),
    ],
)
async def test_window_and_vision_come_from_the_list_unless_they_are_set(catalog, entry, settings, in_force):
    models, fake = await catalog(settings=settings)
    fake.listing = [{"id": "other", "context_length": 1024}, "odd", {"id": "fake"} | entry]
    for _ in range(2):
        spec = await models.described()
    assert ((spec.window, spec.vision), fake.paths) == (in_force, ["/v1/models"])


async def test_a_panel_bills_each_call_at_its_members_price(catalog, tmp_path):
    file = tmp_path / "models.toml"
    file.write_text("[a]\ninput_price = 1e5\noutput_price = 0\nwindow = 9000\n[b]\ninput_price = 3e5\noutput_price = 0")
    models, _ = await catalog(lambda _: "12", {"model": "a+b"}, file=file)
    assert (models.spec().name, models.spec().window) == ("a+b", 9000)
    panel = await models.open("a + b+unpriced")
    a, b, unpriced = [(await panel.complete(ASK)).usage for _ in range(3)]
    assert (a.cost, b.cost, unpriced.cost) == (1, 3, None)
    assert ((a + b).partly_priced, (a + unpriced + b).partly_priced) == (False, True)
    assert not models.spec("command-r+").panel
