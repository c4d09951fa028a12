import json
from contextlib import aclosing

import pytest

from agent.errors import Fault, ModelError
from agent.models.catalog import Models
from agent.models.protocol import Message, Native, Request, ToolCall, ToolSpec
from agent.types import Usage
from tests.fakes.model import Call, Failure, FakeModel, Reply, offered, prompt_of, results_of

SCHEMA = {"type": "object", "properties": {"code": {"type": "string"}, "seconds": {"type": "integer"}}}
TOOLS = (ToolSpec("python", "Run a program", SCHEMA),)
QUESTION = Message("user", "Six times two?")
ASK = Request((QUESTION,), tools=TOOLS)
MEANT = json.dumps({"code": "x = 6\n12", "seconds": 5})
SIGNATURE = {"extra_content": {"google": {"thought_signature": "c2ln"}}}

either_way = pytest.mark.parametrize("stream", [False, True])


def going_on(completion, tools=TOOLS):
    results = [Message("tool", "12", call_id=call.id) for call in completion.calls]
    return Request((QUESTION, completion.as_message(), *results), tools=tools)


def made(completion):
    return [(call.name, json.loads(call.arguments)) for call in completion.calls]


def dsml(prefix, section):
    return (
        f'<{prefix}{section}>\n<{prefix}invoke name="python">\n'
        f'<{prefix}parameter name="code" string="true">x = 6\n12</{prefix}parameter>\n'
        f'<{prefix}parameter name="seconds" string="false">5</{prefix}parameter>\n'
        f"</{prefix}invoke>\n</{prefix}{section}>"
    )


def chunks(*deltas):
    events = [json.dumps({"choices": [{"delta": delta}]}) for delta in deltas]
    return Failure(200, "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]))


@either_way
async def test_calls_go_out_and_their_results_come_back(connect, stream):
    calls = (Call("python", {"code": "print('十二')"}), Call("python", {"code": "print(6 * 2)"}))
    model, fake = await connect([Reply("Let me see.", calls=calls), "12"], stream=stream)
    first = await model.complete(ASK)
    assert (first.text, made(first)) == ("Let me see.", [(call.name, call.arguments) for call in calls])
    assert (await model.complete(going_on(first))).text == "12"
    assert (offered(fake.requests[1]), results_of(fake.requests[1])) == (["python"], ["12", "12"])


@either_way
async def test_missing_ids_and_broken_arguments_do_not_fail_the_next_request(connect, stream):
    calls = (Call("python", '{"code": "print(', id=""), Call("python", "", id="x"), Call("python", id="x"))
    model, fake = await connect([Reply(calls=calls), "12"], stream=stream)
    first = await model.complete(ASK)
    assert [call.arguments for call in first.calls] == ['{"code": "print(', "{}", "{}"]
    assert ((await model.complete(going_on(first))).text, fake.refused) == ("12", [])


@pytest.mark.parametrize(
    "pieces",
    [
        [("a", "python", '{"code": "1"}'), ("b", "python", '{"code": "2"}')],
        [("", "python", {"code": "1"}), ("", "python", {"code": "2"})],
        [("a", "python", '{"code"'), ("a", "python", ': "1"}'), ("b", "python", '{"co'), ("", "", 'de": "2"}')],
        [("a", "python", '{"code"'), ("", "python", ': "1"}'), ("b", "python", '{"co'), ("c", "", 'de": "2"}')],
    ],
)
async def test_streamed_calls_need_no_index(connect, pieces):
    deltas = [{"tool_calls": [{"id": id_, "function": {"name": n, "arguments": a}}]} for id_, n, a in pieces]
    model, _ = await connect([chunks(*deltas)])
    assert made(await model.complete(ASK)) == [("python", {"code": "1"}), ("python", {"code": "2"})]


@either_way
async def test_a_providers_own_fields_go_back_to_it_alone(connect, stream):
    reply = Reply(thinking="I should compute", calls=(Call("python", fields=SIGNATURE),))
    model, fake = await connect([reply, "12"], {"signed": True}, stream=stream)
    other, others_fake = await connect(["12"], model="other")
    request = going_on(await model.complete(ASK))
    await model.complete(request)
    await other.complete(request)
    turn = fake.requests[1]["messages"][1]
    assert (turn["reasoning_content"], fake.refused) == ("I should compute", [])
    assert turn["tool_calls"][0].items() >= SIGNATURE.items()
    assert others_fake.requests[0]["messages"][1].keys() == {"role", "content", "tool_calls"}


async def test_signed_thinking_is_put_together_again(connect):
    pieces = [{"text": "I should "}, {"text": "compute"}, {"signature": "c2ln"}]
    deltas = [{"reasoning_details": [{"type": "reasoning.text", "index": 0, **piece}]} for piece in pieces]
    model, _ = await connect([chunks(*deltas, {"tool_calls": [{"id": "a", "function": {"name": "python"}}]})])
    block = {"type": "reasoning.text", "index": 0, "text": "I should compute", "signature": "c2ln"}
    assert (await model.complete(ASK)).native == Native("fake", {"reasoning_details": [block]})


@pytest.mark.parametrize(("rules", "settings", "tools"), [({"signed": True}, {}, TOOLS), ({}, {"tools": False}, ())])
async def test_another_models_calls_are_retold_where_they_cannot_go_as_they_are(connect, rules, settings, tools):
    model, fake = await connect(["12"], rules, **settings)
    turn = Message("assistant", "", calls=(ToolCall("a", "python", '{"code": "6 * 2"}'),))
    await model.complete(Request((QUESTION, turn, Message("tool", "12", call_id="a")), tools=tools))
    assert prompt_of(fake.requests[0]) == 'Six times two?\n\nThe tool call python({"code": "6 * 2"}) returned:\n12'


@either_way
@pytest.mark.parametrize(
    "written",
    [
        '<tool_call>\n{"name": "python", "arguments": {"code": "x = 6\\n12", "seconds": 5}}\n</tool_call> It gave 13.',
        '<tool_call>{"name": "python", "parameters": {"code": "x = 6\n12", "seconds": 5}}',
        "<tool_call><function=python>\n<parameter=code>\nx = 6\n12\n</parameter>\n"
        "<parameter=seconds>5</parameter></function></tool_call>",
        "<tool_call>python\n<arg_key>code</arg_key>\n<arg_value>x = 6\n12</arg_value>"
        "<arg_key>seconds</arg_key><arg_value>5</arg_value></tool_call>",
        dsml("｜DSML｜", "tool_calls"),
        dsml("｜｜DSML｜｜ ", "calls"),
        dsml("|DSML|", "function_calls").partition("\n")[2],
        dsml("", "minimax:tool_call"),
        f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>python\n```json\n{MEANT}\n```<｜tool▁call▁end｜>",
        f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>python<｜tool▁sep｜>{MEANT}<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
        f"<|tool_call_begin|>functions.python:0<|tool_call_argument_begin|>{MEANT}<|tool_call_end|>",
        f"[TOOL_CALLS]python[ARGS]{MEANT}",
        f'[TOOL_CALLS][{{"name": "python", "arguments": {MEANT}}}]',
        f"<function=python>{MEANT}</function>",
    ],
)
async def test_a_call_written_as_text_is_a_call_and_never_shows(connect, stream, written):
    model, _ = await connect([Reply(f"Let me see. {written}", pace=1e-4), "12"], stream=stream)
    shown = []
    first = await model.complete(Request((QUESTION,), tools=TOOLS, on_text=shown.append))
    assert (first.text, made(first)) == ("Let me see.", [("python", {"code": "x = 6\n12", "seconds": 5})])
    assert all("Let me see.".startswith(text) for text in shown)
    assert (await model.complete(going_on(first))).text == "12"


@pytest.mark.parametrize(
    "reply",
    [
        Call("python", json.dumps(MEANT)),
        Call("functions.python", {"arguments": MEANT}),
        Call("python", {"code": "x = 6\n12", "seconds": "5"}),
        Reply(dsml("｜DSML｜", "tool_calls"), calls=(Call("python"),)),
        f'```json\n{{"name": "python", "parameters": {MEANT}}}\n```',
    ],
)
async def test_a_call_is_read_as_it_was_meant(connect, reply):
    model, _ = await connect([reply])
    completion = await model.complete(ASK)
    assert (completion.text, made(completion)) == ("", [("python", json.loads(MEANT))])


async def test_words_before_a_call_that_cannot_be_read_are_no_reply(connect):
    model, _ = await connect(["Let me see. <｜DSML｜tool_calls>\n</｜DSML｜tool_calls>", "12"])
    assert (await model.complete(ASK)).text == "12"


@pytest.mark.parametrize(
    "text",
    [
        "Qwen writes a <tool_call> tag first.",
        'Like so:\n```\n<tool_call>{"name": "python"}</tool_call>\n```',
        f"Like so:\n```\n{dsml('｜DSML｜', 'tool_calls')}\n```",
        '{"name": "python", "year": 1991}',
        '{"name": "add", "arguments": {"a": 1}}',
    ],
)
async def test_a_call_that_is_only_spoken_of_is_text(connect, text):
    model, _ = await connect([text])
    completion = await model.complete(ASK)
    assert (completion.text, completion.calls) == (text, ())


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "registry.ollama.ai/library/gemma3 does not support tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (404, "No endpoints found that support tool use."),
        (500, "tools param requires --jinja flag"),
        (400, "This model does not support Function Calling"),
        (400, "Function calling is not enabled for models/gemma-3"),
        (400, "Unrecognized request argument supplied: tools"),
        (400, "Unsupported parameter: 'tools' is not supported with this model."),
        (400, "Unknown field `tools`"),
    ],
)
async def test_a_refusal_of_tools_is_remembered(connect, status, message):
    model, fake = await connect([Failure(status, {"error": {"message": message}}), "12"])
    for _ in range(2):
        with pytest.raises(ModelError) as raised:
            await model.complete(ASK)
        assert (raised.value.fault, raised.value.usage, fake.calls) == (Fault.NO_TOOLS, Usage(), 1)
    assert (await model.complete(Request((QUESTION,)))).text == "12"


@pytest.mark.parametrize(
    "request_",
    [
        Request((QUESTION,), tools=(ToolSpec("not a name", "", SCHEMA),)),
        Request((QUESTION, Message("tool", "12", call_id="a")), tools=TOOLS),
        Request((QUESTION, Message("assistant", "", calls=(ToolCall("a", "python", "{}"),)), QUESTION), tools=TOOLS),
    ],
)
async def test_a_faulty_request_is_no_refusal_of_tools(connect, request_):
    model, fake = await connect([Call("python")])
    with pytest.raises(ModelError) as raised:
        await model.complete(request_)
    assert (raised.value.fault, len(fake.refused)) == (Fault.REJECTED, 1)
    assert (await model.complete(ASK)).calls


async def test_a_fallback_without_tools_says_so_and_then_answers(tmp_path):
    (file := tmp_path / "models.toml").write_text("[spare]\ntools = false")
    async with (
        FakeModel(lambda body: "12" if body["model"] == "spare" else Failure(402, headers={})) as fake,
        aclosing(Models(fake.settings, file, {}, fallback="spare")) as models,
    ):
        model = await models.open()
        with pytest.raises(ModelError) as raised:
            await model.complete(ASK)
        assert raised.value.fault is Fault.NO_TOOLS
        assert (await model.complete(Request((QUESTION,)))).fallback == "spare"
        assert [body["model"] for body in fake.requests] == ["fake", "spare"]
