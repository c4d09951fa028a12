"""The real `serve` and `worker`, killed, stopped and cut off."""

import asyncio
import resource
import sys
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import pytest

from bots.core.delivery.handover import READY
from tests.fakes import telegram as faults
from tests.fakes.loopback import eventually, free_port
from tests.fakes.model import Hang, checking, is_check
from tests.harness import NEW_INTERPRETER, Gate, World, get, kill, mullover, settled, until_health


def replies(world):
    """Without the word that follows a long wait: whether a restart makes one depends on the machine."""
    return [message for message in world.telegram.messages() if message.text != READY("en")]


async def test_after_a_kill_a_question_is_answered_in_its_own_placeholder_and_finished_calls_are_free(
    world_on_each_database,
):
    world = world_on_each_database
    world.model.script = ["Multiply.", "It comes to 42.", Hang()]
    process = await world.spawn(MULLOVER_STRATEGY="reflect", **NEW_INTERPRETER)
    world.telegram.say("What is 6 times 7?")
    await eventually(lambda: world.model.calls == 3)
    await kill(process)

    world.model.script = ["Verdict: right", "Six sevens. It comes to 42."]
    await world.spawn(MULLOVER_STRATEGY="reflect")
    reply = await settled(lambda: replies(world))

    assert replies(world) == [reply]
    assert reply.text.startswith("Six sevens.")
    assert "4 calls" in reply.text
    assert world.model.calls == 5


async def test_a_kill_between_solving_and_sending_delivers_once_without_another_call(world):
    world.telegram.fault = lambda method, params: faults.HANG if "Checked by code" in str(params) else None
    process = await world.spawn()
    world.telegram.say("What is 6 times 7?")
    await eventually(lambda: "Checked by code" in str(world.telegram.calls_to("editMessageText")))
    await kill(process)
    calls = world.model.calls

    world.telegram.fault = lambda method, params: None
    await world.spawn()
    reply = await settled(lambda: replies(world))

    assert replies(world) == [reply]
    assert world.model.calls == calls
    assert "[message 1] Ended as code" in world.log
    assert world.telegram.token not in world.log


async def test_sigterm_stops_intake_finishes_what_it_can_and_leaves_the_rest(world):
    world.model.script = gate = Gate()
    process = await world.spawn(MULLOVER_CONCURRENCY="1", **NEW_INTERPRETER)
    world.telegram.say("Running")
    world.telegram.say("Waiting")
    await eventually(lambda: world.model.in_flight and not world.telegram.unconfirmed)

    process.terminate()
    await until_health(world.port, None)
    world.telegram.say("Too late")
    await asyncio.sleep(1)
    gate.open()

    assert await process.wait() == 0
    assert [message.text[:10] for message in replies(world)] == ["It comes t"]
    assert "Traceback" not in world.log

    await world.spawn()
    await settled(lambda: replies(world)[2:])
    assert [message.reply_to for message in replies(world)] == [1, 2, 4]


async def test_workers_share_the_work_obey_stop_and_take_over_from_a_dead_one(world_on_each_database):
    world = world_on_each_database
    world.model.script = gate = Gate()
    world.env["MULLOVER_CONCURRENCY"] = "1"
    _, doomed = await asyncio.gather(world.spawn("serve", "--no-jobs"), world.spawn("worker"))
    world.telegram.say("For the doomed worker")
    await eventually(lambda: world.model.in_flight == 1)

    await world.spawn("worker")
    world.slack.say("To be stopped", dm=True)
    await eventually(lambda: world.model.in_flight == 2)
    (placeholder,) = world.slack.messages("D1")
    world.slack.press(placeholder, "Stop")
    await eventually(lambda: placeholder.text.startswith("Stopped."))

    await kill(doomed)
    gate.open()
    reply = await settled(lambda: replies(world))
    assert replies(world) == [reply]
    assert "Traceback" not in world.log


async def test_two_that_start_together_migrate_safely_and_only_one_polls(world_on_each_database):
    world = world_on_each_database
    ports = [world.port, free_port()]
    processes = await asyncio.gather(*(world.spawn(PORT=port) for port in ports))
    await world.on_telegram("First")
    polling = ["telegram" in (await get(port, "/healthz"))[1] for port in ports]
    assert sorted(polling) == [False, True]

    await kill(processes[polling.index(True)])
    await world.on_telegram("Second")
    assert len(replies(world)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
async def test_a_full_disk_delays_the_answer_and_the_asker_is_told(world):
    process = await world.spawn()
    await world.on_telegram("Before")
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    apology = await world.on_telegram("While it is full")
    assert "cannot reach my database" in apology.text

    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    reply = await settled(lambda: replies(world)[2:])
    assert reply.text.startswith("It comes to 42.")


@asynccontextmanager
async def relay(port, url):
    """A way through to PostgreSQL, which cuts every connection when it closes."""
    server_address, writers = urlsplit(url), []

    async def pump(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(server_address.hostname, server_address.port)
        writers.extend((writer, far_writer))
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    server = await asyncio.start_server(connect, "127.0.0.1", port)
    try:
        yield
    finally:
        server.close()
        for writer in writers:
            writer.transport.abort()


async def test_a_database_outage_delays_answers_and_loses_none(postgres_url, tmp_path):
    port = free_port()
    async with World(tmp_path, postgres_url.replace(f":{urlsplit(postgres_url).port}/", f":{port}/")) as world:
        world.model.script = gate = Gate()
        async with relay(port, postgres_url):
            await world.spawn()
            world.telegram.say("Before the outage")
            await eventually(lambda: world.model.in_flight)

        await until_health(world.port, 503)
        gate.open()
        assert "cannot reach my database" in (await world.on_slack("During the outage", dm=True)).text

        async with relay(port, postgres_url):
            await settled(lambda: replies(world))
            await settled(lambda: world.slack.messages("D1")[1:])
            await until_health(world.port, 200)

        assert len(replies(world)) == 1
        assert world.model.calls == 2


async def test_an_installation_moves_to_postgres_with_its_history_and_waiting_questions(world, postgres_url):
    process = await world.spawn()
    await world.on_telegram("A crate holds 18 jars")
    world.model.script = lambda body: Hang()
    world.telegram.say("And five crates?")
    await eventually(lambda: world.model.in_flight)

    world.env["DATABASE_URL"] = postgres_url.replace("postgresql://", "postgres://")
    assert "Stop it first" in (await mullover("copy-to-postgres", env=world.env)).err
    await kill(process)
    assert (await mullover("copy-to-postgres", env=world.env)).out.startswith("Copied ")
    assert "already holds data" in (await mullover("copy-to-postgres", env=world.env)).err

    world.model.script = lambda body: checking(body, "18 * 5") if is_check(body) else "5 × 18 = 90 jars."
    await world.spawn()
    reply = await settled(lambda: replies(world)[1:])
    assert reply.text.startswith("5 × 18 = 90 jars.")
    assert "18 jars" in world.last_prompt
    assert f"Today: {world.model.calls - 1} calls" in (await world.on_telegram("/usage")).text  # all but the killed one
