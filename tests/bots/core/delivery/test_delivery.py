import asyncio
import sqlite3
import time
from contextlib import closing

import pytest

from bots.core.delivery import courier
from bots.core.jobs import durable
from tests.fakes import telegram as faults
from tests.fakes.loopback import eventually
from tests.fakes.slack import Fault
from tests.harness import Gate, get, is_placeholder, settled, until_health


def once(method, fault, when=lambda params: True):
    """A fault hook that strikes the first matching call."""
    left = [fault]
    return lambda called, params: left.pop() if left and called == method and when(params) else None


async def test_a_post_that_is_stored_and_then_dropped_gives_one_visible_answer(world):
    world.telegram.fault = once("sendMessage", faults.DROP_AFTER)
    world.slack.fault = once("chat.postMessage", Fault(drop=True, after=True))
    async with world.serving():
        await world.on_telegram("What is 6 times 7?")
        await world.on_slack("What is 6 times 7?")

    for messages in (world.telegram.messages(), world.slack.all_messages()):
        assert [is_placeholder(message) for message in messages] == [True, False]


async def test_a_later_part_of_a_long_answer_is_not_doubled_either(world):
    world.model.script = ["First part. " * 300 + "\n\n" + "Second part. " * 200]
    world.telegram.fault = once("sendMessage", faults.DROP_AFTER, lambda _: world.telegram.messages())
    async with world.serving():
        await world.on_telegram("Tell me a lot")
        await eventually(lambda: "👍" in world.telegram.messages()[-1].buttons)

    assert [message.text[:6] for message in world.telegram.messages()] == ["First ", "…", "Second"]


async def test_the_final_edit_waits_out_a_429_and_is_delivered_once(world):
    world.telegram.fault = once("editMessageText", faults.too_many_requests(2))
    async with world.serving():
        reply = await world.on_telegram("What is 6 times 7?")

    refused, delivered = world.telegram.calls_to("editMessageText")
    assert delivered.at - refused.at >= 2
    assert len(reply.history) == 2


async def test_a_429_on_a_progress_edit_silences_that_chat_and_no_other(world, monkeypatch):
    monkeypatch.setattr(durable, "DRAIN_SECONDS", 0)
    world.model.script = gate = Gate()
    world.telegram.fault = once("editMessageText", faults.too_many_requests(40))
    async with world.serving(MULLOVER_STRATEGY="reflect", MULLOVER_ALLOW="telegram:42,telegram:43"):
        world.telegram.say("What is 6 times 7?")
        await eventually(lambda: world.telegram.calls_to("editMessageText"))
        await asyncio.sleep(0.3)
        before = len(world.telegram.calls)
        world.telegram.say("/help")
        gate.open()
        await world.on_telegram("What is 6 times 7?", user=43)

    assert {str(call.params["chat_id"]) for call in world.telegram.calls[before:] if "chat_id" in call.params} == {"43"}


async def test_calls_to_one_chat_are_paced(world_on_each_database):
    world = world_on_each_database
    async with world.serving(MULLOVER_PACING="on"):
        started = time.monotonic()
        for _ in range(6):
            world.telegram.say("/help")
        await eventually(lambda: len(world.telegram.messages()) == 6)

    assert world.telegram.messages()[-1].times[0] - started >= 2.99  # a burst of three, then one a second


async def test_a_chat_that_blocked_the_bot_is_given_up_at_no_cost(world):
    async def nothing_waits():
        return "mullover_questions_waiting 0.0" in (await get(world.port, "/metrics"))[1]

    world.telegram.fault = lambda method, params: faults.BLOCKED if str(params.get("chat_id")) == "42" else None
    async with world.serving(MULLOVER_METRICS_PORT=world.port):
        world.telegram.say("What is 6 times 7?")
        await eventually(lambda: world.telegram.calls_to("sendMessage"))
        await eventually(nothing_waits)

    assert len(world.telegram.calls_to("sendMessage")) == 1
    assert world.model.calls == 0


async def test_an_answer_whose_placeholder_was_deleted_is_posted_anew(world):
    world.model.script = gate = Gate()
    async with world.serving():
        world.telegram.say("What is 6 times 7?")
        await eventually(lambda: world.model.in_flight)
        world.telegram.delete(42, world.telegram.messages()[0].id)
        gate.open()
        reply = await settled(world.telegram.messages)

    assert reply.text.startswith("It comes to 42.")


async def test_a_long_platform_outage_frees_the_slot_and_the_answers_come_later_in_order(world, monkeypatch):
    monkeypatch.setattr(courier, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(durable, "SWEEP_SECONDS", 0.5)
    world.telegram.fault = lambda method, params: faults.SERVER_ERROR if method == "editMessageText" else None
    async with world.serving(MULLOVER_CONCURRENCY="1"):
        world.telegram.say("First")
        world.telegram.say("Second")
        await eventually(lambda: world.telegram.calls_to("editMessageText"))
        await world.on_slack("Meanwhile")
        world.telegram.fault = lambda method, params: None
        await settled(lambda: world.telegram.messages()[1:])

    first, second = world.telegram.messages()
    assert (first.reply_to, second.reply_to) == (1, 2)
    assert first.times[-1] < second.times[0]
    assert len(world.drafts) == 3


@pytest.mark.parametrize("transport", ["socket and polling", "http and webhook"])
async def test_a_redelivered_message_is_answered_once(world, transport):
    if transport == "http and webhook":
        origin = f"http://127.0.0.1:{world.port}"
        del world.env["SLACK_APP_TOKEN"]
        world.env |= world.slack.deliver_by_http(origin) | {"TELEGRAM_WEBHOOK_URL": f"{origin}/telegram/webhook"}
    async with world.serving():
        await world.on_telegram("What is 6 times 7?", message_id=1)
        world.telegram.say("What is 6 times 7?", message_id=1)
        await world.on_telegram("Next")
        await world.on_slack("What is 6 times 7?")  # as both `message` and `app_mention`
        await eventually(lambda: not world.slack.delivery.pending)

    assert len(world.telegram.messages()) == 2
    assert len(world.slack.all_messages()) == 1
    assert len(world.drafts) == 3


async def test_health_fails_while_a_platform_is_out_of_reach_and_metrics_are_off_by_default(world):
    async with world.serving():
        assert (await get(world.port, "/metrics"))[0] == 404
        world.telegram.fault = lambda method, params: faults.SERVER_ERROR if method == "getUpdates" else None
        await world.on_telegram("This ends the poll that was open")
        await until_health(world.port, 503)
        world.telegram.fault = lambda method, params: None
        await until_health(world.port, 200)


async def test_a_refused_token_puts_an_answer_off_instead_of_dropping_it(world, monkeypatch):
    monkeypatch.setattr(durable, "SWEEP_SECONDS", 0.5)
    world.slack.fault = once("chat.update", Fault(error="token_revoked"))
    async with world.serving():
        reply = await world.on_slack("What is 6 times 7?")

    assert reply.text.startswith("It comes to 42.")
    assert len(world.drafts) == 1


async def test_a_file_is_read_though_the_first_tries_to_fetch_it_fail(world):
    failing = ["file", "getFile", "file", "getFile"]

    def fail_in_turn(method, params):
        if failing and failing[-1] == method:
            failing.pop()
            return faults.SERVER_ERROR
        return None

    world.telegram.fault = fail_in_turn
    async with world.serving():
        reply = await world.on_telegram("Total this", document=("sales.csv", b"amount\n1234\n"))

    assert not failing
    assert "was not read" not in reply.text
    assert "1234" in world.last_prompt


async def test_a_file_that_cannot_be_fetched_does_not_hold_up_its_conversation(world, monkeypatch):
    monkeypatch.setattr(courier, "PATIENCE_SECONDS", 2)
    world.telegram.fault = lambda method, params: faults.SERVER_ERROR if method == "file" else None
    async with world.serving():
        reply = await world.on_telegram("Total this", document=("sales.csv", b"12"))

    assert "sales.csv was not read" in reply.text


async def test_a_job_whose_end_could_not_be_recorded_does_not_block_its_conversation(world, monkeypatch):
    monkeypatch.setattr(durable, "TAKEOVER_SECONDS", 0.1)
    async with world.serving():
        with closing(sqlite3.connect(world.folder / "data" / "jobs.db")) as jobs:
            jobs.execute(
                "CREATE TRIGGER full_disk BEFORE UPDATE ON workflow_status WHEN NEW.status IN ('SUCCESS', 'ERROR') "
                "BEGIN SELECT RAISE(FAIL, 'disk full'); END"
            )
        await world.on_telegram("First")
        await world.on_telegram("Second")

    assert len(world.telegram.messages()) == len(world.drafts) == 2
