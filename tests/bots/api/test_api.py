import asyncio
import base64
import itertools
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import openai
import pytest

from tests.fakes.loopback import eventually
from tests.fakes.model import Failure, Hang, Reply, prompt_of
from tests.harness import Gate, get, until_health

ASK = [{"role": "user", "content": "Six times seven?"}]


@pytest.fixture
def serving(world, monkeypatch):
    """`serve` with two keys and no platform. Yields the openai client for each key."""
    monkeypatch.setattr("bots.api.routes.LOOK_SECONDS", 0.02)

    @asynccontextmanager
    async def serving(**env):
        world.env = {name: value for name, value in world.env.items() if not name.startswith(("SLACK", "TELEGRAM"))}
        address = f"http://127.0.0.1:{world.port}/v1"
        async with (
            world.serving(MULLOVER_API_KEYS="first-key, second-key", **env),
            openai.AsyncOpenAI(
                base_url=address, api_key="first-key", max_retries=0, _strict_response_validation=True
            ) as first,
        ):
            yield first, first.with_options(api_key="second-key")

    return serving


def ask(client, messages=ASK, model="cot", **options):
    return client.chat.completions.create(model=model, messages=messages, **options)


def with_file(name, content):
    data = f"data:text/plain;base64,{base64.b64encode(content).decode()}"
    parts = [{"type": "text", "text": "Who leads?"}, {"type": "file", "file": {"filename": name, "file_data": data}}]
    return [{"role": "user", "content": parts}]


async def test_the_openai_client_gets_answers_with_their_status(world, serving, store, database_url):
    world.env["DATABASE_URL"] = database_url
    earlier = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "I teach sums."},
        {"role": "assistant", "content": "Good."},
    ]
    world.model.script = lambda body: "The final answer is 42."
    async with serving() as (client, _):
        assert "verified" in [model.id async for model in client.models.list()]
        whole = await ask(client, earlier + ASK, "vote", temperature=0, max_tokens=5, stop=["."])
        assert "42" in whole.choices[0].message.content
        assert (whole.mullover["status"], whole.mullover["answer"]) == ("agreed", "42")
        assert whole.usage.total_tokens == 15 * world.model.calls
        sent = world.model.requests[0]["messages"]
        assert "Be brief." in sent[0]["content"]
        assert [turn["content"] for turn in sent[1:3]] == ["I teach sums.", "Good."]

        long = "七乘六。" * 1000 + "\nThe final answer is 42."
        world.model.script = gate = Gate(long)
        stream = await ask(client, stream=True, stream_options={"include_usage": True})  # it begins before the answer
        gate.open()
        *pieces, last, counts = [chunk async for chunk in stream]
        assert (
            "".join(piece.choices[0].delta.content for piece in pieces)
            == (await ask(client)).choices[0].message.content
        )
        assert (last.choices[0].finish_reason, last.mullover["status"]) == ("stop", "unchecked")
        assert counts.usage.total_tokens == 15

        await ask(client, with_file("team.txt", "Zoë leads.".encode()))
        assert "Zoë leads." in world.last_prompt
    callers = await store.calls.usage(0)
    assert len(callers) == 1
    assert not any((await store.calls.results(callers)).values())


async def test_a_model_that_calls_no_tools_gets_a_table_as_it_does_in_chat(world, serving):
    Path("models.toml").write_text('[plain]\nmodel = "fake"\ntools = false\n')
    world.model.script = lambda body: "North leads."
    async with serving(LLM_MODEL="plain") as (client, _):
        await ask(client, with_file("sales.csv", b"region,total\n" + b"north,4711\n" * 5000), "verified")
    assert "has 5,000 rows" in prompt_of(world.model.requests[0])


async def test_what_cannot_be_answered_is_refused_in_words_that_a_client_knows(world, serving):
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": f"{world.model.url}/a.png"}}]}]
    refusals = [
        ({"model": "gpt-4"}, 404, "verified"),
        ({"messages": []}, 400, "must end with a question"),
        ({"messages": [*ASK, {"role": "assistant", "content": "It is"}]}, 400, "must end with a question"),
        ({"messages": [{"role": "tool", "content": "1"}]}, 400, "messages.0.role"),
        ({"n": 2}, 400, "n: "),
        ({"response_format": {"type": "json_object"}}, 400, "response_format"),
        ({"messages": picture}, 400, "base64"),
        ({"messages": with_file("old.txt", "Zoë leads.".encode("utf-16")[:-1])}, 400, "UTF-8"),
        ({"messages": [{"role": "user", "content": "word " * 20_000}], "stream": True}, 400, "context length"),
        ({"messages": [{"role": "user", "content": "x" * (21 << 20)}]}, 413, "20 MB"),
        ({"extra_body": {"unknown": [0] * 600_000}}, 413, "commas and brackets"),
    ]
    async with serving() as (client, _):
        for options, status, words in refusals:
            with pytest.raises(openai.APIStatusError, match=words) as raised:
                await ask(client, **options)
            assert raised.value.status_code == status
        with pytest.raises(openai.AuthenticationError):
            await ask(client.with_options(api_key="first"))
        assert (await get(world.port, "/v1/models"))[0] == 401
        headers = {"Authorization": "Bearer first-key"}
        async with aiohttp.request("POST", f"{client.base_url}chat/completions", data="{", headers=headers) as response:
            assert (response.status, "JSON" in await response.text()) == (400, True)
        assert not world.model.calls

        world.model.script = gate = Gate(Failure(401, {"error": {"message": "Bad key sk-fake-key"}}))
        stream = await ask(client, stream=True)
        gate.open()
        with pytest.raises(openai.APIError, match="LLM_API_KEY"):
            [chunk async for chunk in stream]
        with pytest.raises(openai.InternalServerError) as raised:
            await ask(client.with_options(max_retries=2))
        assert ("sk-fake-key" in str(raised.value), world.model.calls) == (False, 2)


async def test_each_key_has_its_own_budget_and_rate(world, serving):
    world.model.script = lambda body: Reply("42", input_tokens=900 if "costly" in prompt_of(body) else 1)
    async with serving(MULLOVER_USER_DAILY_TOKENS=500, MULLOVER_USER_RATE=3) as (first, second):
        await ask(first, [{"role": "user", "content": "A costly one"}])
        with pytest.raises(openai.RateLimitError, match="budget for today"):
            await ask(first)
        for _ in range(3):
            await ask(second)
        with pytest.raises(openai.RateLimitError, match="3 questions a minute") as raised:
            await ask(second)
    assert (raised.value.response.headers["Retry-After"], world.model.calls) == ("20", 4)


async def test_a_busy_key_holds_up_no_other_and_a_client_that_leaves_costs_no_more(world, serving):
    world.model.script = lambda body: Hang() if "slow" in prompt_of(body) else "42"
    slow = [{"role": "user", "content": "A slow one"}]
    async with serving(MULLOVER_CONCURRENCY=2, MULLOVER_QUEUE_LIMIT=1) as (first, second):
        calls = [asyncio.create_task(ask(first, slow)) for _ in range(4)]
        (refused,), waiting = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        assert isinstance(refused.exception(), openai.RateLimitError)
        await eventually(lambda: world.model.in_flight == 2)
        assert (await ask(second)).choices[0].message.content
        for call in waiting:
            call.cancel()
        await eventually(lambda: not world.model.in_flight)
        async with asyncio.timeout(10):  # their places are free once their usage has been stored
            while isinstance(*await asyncio.gather(ask(first), return_exceptions=True), openai.RateLimitError):
                await asyncio.sleep(0.05)
        assert world.model.calls == 4


async def test_what_openai_takes_is_taken(world, serving):
    data = f"data:text/csv;base64,{base64.b64encode(b'name,lead' + bytes([10]) + b'Zoe,1').decode()}"
    question = [{"type": "text", "text": "Who leads?"}, {"type": "file", "file": {"file_data": data}}]
    turns = [*ASK, {"role": "assistant", "content": None}, {"role": "assistant"}, {"role": "user", "content": question}]
    async with serving() as (client, _):
        await ask(client, turns)
    assert "file.csv" in world.last_prompt
    assert "Zoe" in world.last_prompt


async def test_a_disputed_answer_has_its_warning_ahead_of_it(world, serving):
    numbers = itertools.count(1)
    world.model.script = lambda body: f"The final answer is {next(numbers)}."
    async with serving() as (client, _):
        whole = await ask(client, model="vote")
        pieces = [chunk.choices[0].delta.content or "" async for chunk in await ask(client, model="vote", stream=True)]
        plain = await ask(client)
    assert whole.mullover["status"] == "disputed"
    assert whole.choices[0].message.content.endswith(f"The final answer is {whole.mullover['answer']}.")
    assert [text[:2] for text in (whole.choices[0].message.content, "".join(pieces))] == ["⚠️", "⚠️"]
    assert plain.choices[0].message.content.startswith("The final answer")


async def test_at_a_stop_requests_get_their_grace_and_are_then_told_to_ask_again(world, serving, monkeypatch):
    monkeypatch.setattr("bots.serve.DRAIN_SECONDS", 2)
    gate = Gate("42")
    world.model.script = lambda body: Hang() if "slow" in prompt_of(body) else gate(body)

    async def text_of(stream):
        return "".join([chunk.choices[0].delta.content or "" async for chunk in await stream])

    async def open_once_the_port_is_closed():
        await until_health(world.port, None)
        gate.open()

    async with openai.AsyncOpenAI(base_url=f"http://127.0.0.1:{world.port}/v1", api_key="first-key") as client:
        async with serving():
            slow = asyncio.create_task(text_of(ask(client, [{"role": "user", "content": "slow"}], stream=True)))
            timely = asyncio.create_task(text_of(ask(client, stream=True)))
            await eventually(lambda: world.model.in_flight == 2)
            await asyncio.sleep(0.1)  # both streams begin
            opening = asyncio.create_task(open_once_the_port_is_closed())
        await opening
        assert await timely == "42"
        with pytest.raises(openai.APIError, match="The server is stopping"):
            await slow


async def test_without_keys_there_is_no_api(world):
    async with world.serving():
        assert (await get(world.port, "/v1/models"))[0] == 404
