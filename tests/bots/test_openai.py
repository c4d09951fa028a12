"""`LLM_PROVIDER=openai` where people meet it, against a model that refuses tools in a chat completion."""

import pytest

from tests.fakes.loopback import eventually
from tests.fakes.model import Call, Hang, Reply, offered, results_of
from tests.fakes.sums import sums
from tests.harness import NEW_INTERPRETER, kill, settled


def computing(body):
    if "python" in offered(body) and not results_of(body):
        return Reply(thinking="I should compute", calls=(Call("python", {"code": "print(6 * 7)"}),))
    return "It comes to 42."


@pytest.fixture
def world(world):
    world.model.rules.reasons, world.model.script = True, computing
    world.env |= {"LLM_PROVIDER": "openai", "MULLOVER_SANDBOX": "monty"}
    return world


async def test_a_thread_a_private_chat_and_an_eval_are_answered_with_tools(world):
    async with world.serving():
        replies = [await world.on_slack("What is 6 times 7?"), await world.on_telegram("6 乘 7 是多少？")]
        asked = len(world.model.requests)
        await world.on_slack("/eval --strategy verified", user="U9", files={"sums.jsonl": sums(1)})
        await eventually(lambda: any(map(results_of, world.model.requests[asked:])))

    assert all("42" in reply.text for reply in replies)
    assert len(world.model.to_responses) == world.model.calls
    assert all("temperature" in refusal for refusal in world.model.refused)  # which is learnt


async def test_after_a_kill_the_stored_reasoning_is_handed_back(world):
    world.model.script = lambda body: Hang() if results_of(body) else computing(body)
    process = await world.spawn(**NEW_INTERPRETER)
    thread = world.slack.say(f"{world.slack.mention} What is 6 times 7?")
    await eventually(lambda: any(map(results_of, world.model.requests)))
    await kill(process)
    interrupted = [body["input"] for body in world.model.to_responses if "encrypted_content" in str(body["input"])]

    world.model.script, world.model.to_responses = computing, []
    await world.spawn()
    await eventually(lambda: any(body["input"] in interrupted for body in world.model.to_responses))
    assert "42" in (await settled(lambda: world.slack.messages("C1", thread))).text
    assert not any("item" in refusal.lower() for refusal in world.model.refused)
