"""What is sent fits the window, and outside tools give way rather than fail a request."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import Fault, ModelError
from agent.models.catalog import Models
from agent.models.protocol import Message, Request, ToolCall, ToolSpec
from agent.models.window import Window
from agent.models.wire import turns
from agent.models.wire.faults import Setback
from tests.fakes.model import Failure, offered, results_of
from tests.fakes.model_rules import Rules

NO_ARGUMENTS = {"type": "object", "properties": {}}
PYTHON = ToolSpec("python", "Run a program", NO_ARGUMENTS)
SAID = (Message("system", "Be brief."), Message("user", "What did north sell?"))


def outside(count, words=10):
    return tuple(
        ToolSpec(f"billing__{number}", "word " * words, NO_ARGUMENTS, optional=True) for number in range(count)
    )


def loop(*results, tools=(), code="1"):
    messages = list(SAID)
    for number, result in enumerate(results):
        call = ToolCall(f"call{number}", "python", json.dumps({"code": code}))
        messages += [Message("assistant", "", calls=(call,)), Message("tool", result, call_id=call.id)]
    return Request(tuple(messages), tools=(PYTHON, *tools))


def refusal(message, status=400):
    return Failure(status, {"error": {"message": message}})


async def test_old_results_are_shortened_first(connect):
    model, fake = await connect(["12"], provider="ollama")
    old, latest = "old row\n" * 1500, "new row\n" * 600
    await model.complete(loop(old, old, latest, tools=outside(3)))
    *earlier, last = results_of(fake.requests[0])
    assert (last, len(offered(fake.requests[0]))) == (latest, 4)
    assert all(result.startswith("old row") and "left out" in result for result in earlier)


async def test_for_ollama_each_digit_counts(connect):
    model, fake = await connect(["12"], provider="ollama")
    await model.complete(loop("4711,2024,17\n" * 600))
    assert 2000 < len(results_of(fake.requests[0])[0]) < 3300


async def test_the_window_that_the_provider_lists_holds(stack, connect):
    _, fake = await connect(["12"])
    fake.listing = [{"id": "fake", "max_model_len": 2048}]
    models = Models(fake.settings, None, {})
    stack.push_async_callback(models.aclose)
    model = await models.open()
    await models.described()
    await model.complete(loop(tools=outside(40, words=100)))
    assert offered(fake.requests[0])[0] == "python"
    assert 2048 * 2 < len(json.dumps(fake.requests[0])) < 2048 * 3


async def test_a_question_that_cannot_fit_is_not_sent(connect):
    model, fake = await connect(["12"], provider="ollama")
    with pytest.raises(ModelError, match="raise LLM_WINDOW, and OLLAMA_CONTEXT_LENGTH") as raised:
        await model.complete(Request((Message("user", "word " * 3000),)))
    assert (raised.value.fault, fake.calls) == (Fault.TOO_LONG, 0)


async def test_a_window_that_is_only_assumed_is_left_to_the_server(connect):
    too_long = refusal("This model's maximum context length is 30000 tokens.")
    model, fake = await connect(lambda body: too_long if len(json.dumps(body)) > 120_000 else "12")
    assert (await model.complete(loop("a row " * 25_000))).text == "12"
    assert [len(results_of(body)[0]) == 150_000 for body in fake.requests] == [True, False]


TEXTS = st.builds(str.__mul__, st.sampled_from(("word ", "一二三", "1,2\n", "x")), st.integers(0, 3000))


@given(st.lists(TEXTS, max_size=8), st.integers(0, 40), st.integers(0, 600), st.sampled_from((1024, 4096, 16_000)))
def test_any_tool_loop_is_made_to_fit_with_all_that_was_said(results, tools, code, tokens):
    window = Window(Models({"provider": "ollama", "window": tokens}, None, {}).spec())
    try:
        fitted = window.fitted(loop(*results, tools=outside(tools, 60), code="x = y\n" * code))
    except Setback:
        assert code * 7 / 3 > tokens / 2  # only the model's own last program cannot give way
        return
    assert window.size(fitted) <= tokens - 128
    assert (fitted.messages[:2], fitted.tools[0]) == (SAID, PYTHON)
    assert not Rules().objection({"model": "m", "messages": [turns.as_json(each, "m", ()) for each in fitted.messages]})


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Invalid schema for function 'billing__5': 'format' is not supported.", 400),
        ("tools.{place}.custom.input_schema: JSON schema is invalid", 400),
        ("* GenerateContentRequest.tools[0].function_declarations[{place}].parameters: missing field", 400),
        ("JSON schema conversion failed", 500),
        ("参数有误", 400),
    ],
)
async def test_a_tool_that_the_endpoint_refuses_is_withdrawn_alone(connect, message, status):
    def script(body):
        names = offered(body)
        return refusal(message.format(place=names.index("billing__5")), status) if "billing__5" in names else "12"

    model, fake = await connect(script)
    request = loop(tools=outside(8))
    assert (await model.complete(request)).text == "12"
    calls = fake.calls
    await model.complete(request)
    assert fake.calls == calls + 1
    assert offered(fake.requests[-1]) == [tool.name for tool in request.tools if tool.name != "billing__5"]


async def test_a_refusal_of_something_else_withdraws_no_tool(connect):
    model, fake = await connect(lambda body: refusal("billing__1 was called oddly") if results_of(body) else "12")
    with pytest.raises(ModelError, match="called oddly"):
        await model.complete(loop("row", tools=outside(3)))
    await model.complete(loop(tools=outside(3)))
    assert len(offered(fake.requests[-1])) == 4
