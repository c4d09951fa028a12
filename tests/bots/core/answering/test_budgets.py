import asyncio
import time
from pathlib import Path

import pytest

from agent.errors import MulloverError
from bots.serve import run
from bots.settings import CHAT_RATE, Settings
from storage.budget_holds import LAPSE_SECONDS, holds
from tests.fakes.loopback import eventually
from tests.fakes.model import Hang, Reply, prompt_of
from tests.harness import ADMIN, Gate, settled

PRICED = '[paid]\nmodel = "fake"\ninput_price = 10\noutput_price = 10\n'


def ask_at_once(world, people):
    threads = [world.slack.say(f"{world.slack.mention} Hello", user=user) for user in people]
    return asyncio.gather(*(settled(lambda t=t: world.slack.messages("C1", t)) for t in threads))


@pytest.mark.parametrize(
    ("budget", "people"),
    [
        ({"MULLOVER_USER_DAILY_TOKENS": 60_000}, ["U1"] * 8),
        ({"MULLOVER_DAILY_COST": 0.6, "LLM_MODEL": "paid"}, [f"U{number}" for number in range(8)]),
    ],
)
async def test_a_budget_for_two_questions_answers_two_of_many(world_on_each_database, budget, people):
    world = world_on_each_database
    Path("models.toml").write_text(PRICED)
    world.model.script, world.model.delay = lambda body: Reply("Done.", input_tokens=30_000), 0.3
    async with world.serving(MULLOVER_STRATEGY="cot", **budget):
        replies = await ask_at_once(world, people)

    assert sum("used up" in reply.text for reply in replies) == 6
    assert world.model.calls == 2


async def test_an_ample_budget_holds_nobody_up(world):
    world.model.script = gate = Gate("Done.")
    async with world.serving(MULLOVER_STRATEGY="cot", MULLOVER_DAILY_TOKENS=5_000_000, MULLOVER_USER_DAILY_TOKENS=500):
        replies = ask_at_once(world, ["U1", "U2", "U3", "U4"])
        await eventually(lambda: world.model.in_flight == 4)
        gate.open()
        assert all(reply.text.startswith("Done.") for reply in await replies)


@pytest.mark.parametrize("age", [2 * LAPSE_SECONDS, -2 * LAPSE_SECONDS])
async def test_the_hold_of_a_dead_process_lapses(store, age):
    await store.database.execute(holds.insert().values(owner="dead", person="ann", renewed_at=time.time() - age))
    await store.holds.take("first", "bo")
    assert (await store.holds.take("second", "cy"))[1] == ["bo"]


async def test_calls_that_are_cut_short_count(world_on_each_database, store):
    world = world_on_each_database
    words = "word " * 700
    endless = Reply(words, hold=asyncio.Event())
    world.model.script = lambda body: Hang() if "silent" in prompt_of(body) else endless
    async with world.serving(MULLOVER_STRATEGY="cot", LLM_STREAM="true", MULLOVER_MAX_SECONDS=2, LLM_TIMEOUT=60):
        world.telegram.say(f"A silent one. {words}", user=ADMIN)
        await eventually(lambda: world.model.in_flight)
        await world.toast(world.telegram.messages(ADMIN)[0], "Stop", user=ADMIN)
        assert "2 seconds" in (await world.on_slack("An endless one")).text

    spent = await store.calls.usage(0)
    stopped, timed_out = spent[f"telegram:{ADMIN}"], spent["slack:U1"]
    assert (stopped.calls, stopped.output_tokens, timed_out.calls, timed_out.output_tokens) == (1, 0, 1, 1000)
    assert stopped.input_tokens > 1000


async def test_a_money_budget_needs_the_price_of_every_model_that_can_answer(world):
    Path("models.toml").write_text(f'{PRICED}[free]\nmodel = "fake"')
    env = world.env | {"LLM_MODEL": "paid", "MULLOVER_DAILY_COST": 5}
    with pytest.raises(MulloverError, match="no prices are known for free"):
        await run(Settings(**{name.lower(): value for name, value in env.items()}), listen=True, work=True)

    Path("models.toml").write_text(PRICED)
    async with world.serving(**env):
        await world.on_telegram("/mode cot another-id", user=ADMIN)
        assert "no prices are known for another-id" in (await world.on_telegram("Hello", user=ADMIN)).text
    assert not world.model.calls


async def test_by_default_a_flood_from_one_person_meets_a_rate(world):
    del world.env["MULLOVER_USER_RATE"]
    async with world.serving(MULLOVER_STRATEGY="direct"):
        replies = await ask_at_once(world, ["U1"] * (CHAT_RATE + 2) + ["U2"])

    assert world.model.calls == CHAT_RATE + 1
    assert sum(f"{CHAT_RATE} questions a minute" in reply.text for reply in replies[:-1]) == 2
