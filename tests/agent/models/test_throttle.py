import asyncio

from agent.models.protocol import Message, Request
from agent.models.throttle import Throttle, urgent
from tests.fakes.loopback import eventually
from tests.fakes.model import Failure, prompt_of
from tests.harness import Gate


async def test_cancelled_waiters_leak_no_slot():
    throttle = Throttle(1)
    served = []

    async def call(name):
        async with throttle.slot():
            served.append(name)

    async with throttle.slot():
        waiting, admitted, patient = (asyncio.create_task(call(name)) for name in ("waiting", "admitted", "patient"))
        await asyncio.sleep(0)
        waiting.cancel()
    admitted.cancel()  # after it was given the slot, before it could run
    await asyncio.wait_for(patient, 60)
    assert served == ["patient"]


def asked(model, text, *, in_chat=False):
    async def ask():
        urgent.set(in_chat)
        return await model.complete(Request((Message("user", text),)))

    return asyncio.create_task(ask())


async def test_chat_goes_ahead_of_the_line(connect):
    model, fake = await connect(gate := Gate("12"), concurrency=1)
    calls = [asked(model, "eval") for _ in range(4)]
    await eventually(lambda: fake.in_flight)
    calls.append(asked(model, "chat", in_chat=True))
    await asyncio.sleep(0)
    gate.open()
    await asyncio.gather(*calls)
    assert [prompt_of(body) for body in fake.requests] == ["eval", "chat", "eval", "eval", "eval"]


async def test_while_chat_is_turned_away_nothing_else_takes_the_providers_room(connect):
    model, fake = await connect([Failure(429, headers={"Retry-After": "0.3"}), "12", "12"])
    chat = asked(model, "chat", in_chat=True)
    await eventually(lambda: model._throttle._turned_away)
    await asyncio.gather(chat, asked(model, "eval"))
    assert [prompt_of(body) for body in fake.requests] == ["chat", "chat", "eval"]
