"""Nobody waits on another's trouble."""

import asyncio

import pytest
import sqlalchemy as sa

from bots.core.jobs import dispatch
from storage.messages import MessageKind
from storage.sql.database import locate
from storage.store import open_store
from storage.types import Incoming, Person, Place
from tests.fakes import telegram as faults
from tests.fakes.loopback import eventually
from tests.fakes.model import Reply, prompt_of
from tests.harness import Gate, settled


def slow_if_asked(gate):
    return lambda body: gate(body) if "Slow" in prompt_of(body) else "Quick."


async def test_a_question_that_waits_for_a_slot_gives_its_place_and_can_be_stopped(world_on_each_database):
    world = world_on_each_database
    world.model.script = gate = Gate("Done.")
    async with world.serving(MULLOVER_CONCURRENCY="1"):
        shown = []
        for number, text in enumerate(("Hello", "Hello", "你好")):
            world.slack.say(text, user=f"U{number}", dm=True)
            shown += await eventually(lambda number=number: world.slack.messages(f"D{number}"))
            await eventually(lambda: world.model.in_flight)
        first, second, third = shown
        await eventually(lambda: third.text.startswith("⏳ 排队中：第 2 位"))
        assert second.text.startswith("⏳ Waiting: number 1 in line")

        world.slack.press(second, "Stop", user="U1")
        await eventually(lambda: second.text.startswith("Stopped."))
        gate.open()
        await eventually(lambda: first.text.startswith("Done.") and third.text.startswith("Done."))

    assert (world.model.calls, world.model.most_in_flight) == (2, 1)


async def test_one_persons_slow_questions_leave_a_slot_and_a_place_in_the_queue_for_others(world):
    world.model.script = slow_if_asked(gate := Gate("Done."))
    async with world.serving(MULLOVER_CONCURRENCY="4", MULLOVER_QUEUE_LIMIT="10"):
        for _ in range(14):
            world.slack.say(f"{world.slack.mention} Slow")
        await eventually(lambda: len(world.slack.all_messages()) == 14 and world.model.in_flight == 3)
        assert sum("6 of your questions are already waiting" in m.text for m in world.slack.all_messages()) == 8

        assert (await world.on_telegram("Hello")).text.startswith("Quick.")
        gate.open()
        await eventually(lambda: sum(m.text.startswith("Done.") for m in world.slack.all_messages()) == 6)


@pytest.mark.parametrize("stuck", ["sendMessage", "editMessageText"])
async def test_a_question_that_waits_for_its_platform_holds_no_slot(world, stuck):
    world.model.script = lambda body: "Quick."
    world.telegram.fault = lambda method, params: faults.too_many_requests(100) if method == stuck else None
    async with world.serving(MULLOVER_CONCURRENCY="1"):
        world.telegram.say("Hello")
        await eventually(lambda: world.telegram.calls_to(stuck))
        assert (await world.on_slack("Hello")).text.startswith("Quick.")


async def test_one_persons_many_posts_in_a_channel_do_not_all_go_before_anothers(world):
    world.model.script = Gate()
    async with world.serving(MULLOVER_PACING="on"):
        for _ in range(15):
            world.slack.say(f"{world.slack.mention} Hello")
        await eventually(lambda: len(world.slack.all_messages()) == 6)
        thread = world.slack.say(f"{world.slack.mention} Hello", user="U2")
        await eventually(lambda: world.slack.messages("C1", thread))
        assert len(world.slack.all_messages()) < 13


async def test_a_budget_that_is_spent_during_the_wait_still_holds(world):
    world.model.script = gate = Gate(Reply("Done.", input_tokens=100))
    async with world.serving(MULLOVER_CONCURRENCY="1", MULLOVER_USER_DAILY_TOKENS="50"):
        threads = [world.slack.say(f"{world.slack.mention} Hello") for _ in range(2)]
        await eventually(lambda: len(world.slack.all_messages()) == 2)
        gate.open()
        replies = await asyncio.gather(*(settled(lambda t=t: world.slack.messages("C1", t)) for t in threads))

    assert sorted(reply.text[:4] for reply in replies) == ["Done", "Your"]


async def test_a_job_that_always_fails_is_set_aside_and_its_conversation_goes_on(
    world_on_each_database, database_url, monkeypatch
):
    world = world_on_each_database
    world.model.script = lambda body: "Quick."
    monkeypatch.setattr(dispatch, "TRIES", 2)
    async with open_store(locate(world.folder / "data", database_url)) as store:
        for number in ("901", "902"):
            said = Incoming(Place("telegram", "42", private=True), number, Person("telegram:42"), "Hello", 0)
            await store.messages.add(said, MessageKind.QUESTION, "en")
        await store.database.execute(sa.text("UPDATE messages SET incoming = 'damaged' WHERE id = 1"))

    async with world.serving():
        await eventually(lambda: any(message.text.startswith("Quick.") for message in world.telegram.messages()))
        await eventually(lambda: any("look for message 1 in" in message.text for message in world.telegram.messages()))
        assert (await world.on_telegram("And now?")).text.startswith("Quick.")
