"""Whatever befalls a job, its process, the clock or the disk, each answer is given once."""

import asyncio
import shutil
import signal
import sqlite3
import time
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa
import time_machine
from dbos import DBOS

from bots.core.delivery.handover import READY
from bots.core.jobs import durable, process_registry, storage_outage
from storage import disk
from storage.messages import MessageKind
from storage.restoring import is_restored, mark_home
from storage.sql.database import SQLITE_FILE, locate
from storage.store import open_store
from storage.transfer import back_up
from storage.types import Incoming, Person, Place
from tests.fakes.loopback import eventually, free_port
from tests.fakes.model import Reply
from tests.harness import Gate, get, mullover, settled, until_health

SENDS = ("sendMessage", "editMessageText", "sendDocument", "deleteMessage")


def replies(world):
    return [message for message in world.telegram.messages() if message.text != READY("en")]


def sends(world):
    return [call for call in world.telegram.calls if call.method in SENDS]


def freeze(process, data):
    """Not in the middle of a write to SQLite, which would stop every process."""
    with ExitStack() as stack:
        for file in data.glob("*.db"):
            stack.enter_context(closing(sqlite3.connect(file, timeout=30))).execute("BEGIN IMMEDIATE")
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.1)


async def test_a_job_that_is_handed_out_again_as_it_runs_is_run_once(world_on_each_database, monkeypatch):
    monkeypatch.setattr(durable, "SWEEP_SECONDS", 0.1)
    world = world_on_each_database
    world.model.script = gate = Gate("Hello to you.")
    async with world.serving():
        world.telegram.say("Hello")
        await eventually(lambda: world.model.in_flight)
        (job,) = await DBOS.list_workflows_async()
        await DBOS.delete_workflows_async([job.workflow_id])
        await eventually(lambda: DBOS.list_workflows_async(status="PENDING"))
        await asyncio.sleep(1)
        gate.open()
        await settled(lambda: replies(world))
        await world.on_telegram("Thanks")

    assert world.model.calls == len(replies(world)) == 2


async def test_a_frozen_process_loses_its_work_and_on_waking_sends_nothing_and_starts_afresh(world_on_each_database):
    world = world_on_each_database
    world.model.script = gate = Gate(Reply("The words of the one that froze.", pace=0.01))
    frozen = await world.spawn()
    world.telegram.say("Hello")
    await eventually(lambda: world.model.in_flight and not world.telegram.unconfirmed)
    freeze(frozen, world.folder / "data")
    gate.open()

    world.model.script = lambda body: "Hello to you."
    other = await world.spawn(PORT=free_port())
    await eventually(lambda: replies(world)[0].text.startswith("Hello to you."), timeout=120)
    await world.on_telegram("Who listens now?")
    await asyncio.sleep(1)
    before = len(sends(world))
    frozen.send_signal(signal.SIGCONT)
    await eventually(lambda: world.log.count("Serving") == 3)
    assert len(sends(world)) == before

    other.terminate()
    await other.wait()
    await world.on_telegram("And now?")
    assert [message.text[:13] for message in replies(world)] == ["Hello to you."] * 3
    assert "Traceback" not in world.log


async def test_health_fails_while_questions_wait_and_no_process_runs_them(world, monkeypatch):
    from bots.serve import run
    from bots.settings import Settings

    monkeypatch.setattr(process_registry, "CHECK_SECONDS", 0.02)
    settings = Settings(**{name.lower(): value for name, value in world.env.items()})
    serving = asyncio.create_task(run(settings, listen=True, work=False))
    await until_health(world.port, 200)
    world.telegram.say("Hello")
    await until_health(world.port, 503)
    assert '"workers": false' in (await get(world.port, "/healthz"))[1]
    serving.cancel()
    await asyncio.wait([serving])


@pytest.mark.parametrize("step", [-30, -3 * 86400])
async def test_a_step_of_the_clock_holds_up_no_turn_and_brings_back_no_pause(store, step):
    await store.paces.book("chat", 1, 1, within=0)
    await store.paces.pause("chat", 5)
    with time_machine.travel(time.time() + step):
        assert await store.paces.book("chat", 1000, 1, within=0) == 0
        assert await store.paces.book("chat", 1000, 1, within=0) is None
        assert await store.paces.paused_for("chat") == 0


async def test_after_the_clock_steps_back_questions_are_answered_and_not_too_many(world):
    world.model.script = lambda body: "Hello to you."
    async with world.serving(MULLOVER_PACING="on", MULLOVER_USER_RATE="1"):
        await world.on_telegram("Hello")
        with time_machine.travel(time.time() - 3 * 86400):
            assert (await world.on_telegram("Hello again")).text.startswith("Hello to you.")


async def test_a_question_that_was_held_for_more_parts_before_the_clock_stepped_back_is_answered(world):
    world.model.script = lambda body: "Hello to you."
    async with open_store(locate(world.folder / "data", None)) as store:
        said = Incoming(Place("telegram", "42", private=True), "901", Person("telegram:42"), "Hello", time.time())
        await store.messages.add(said, MessageKind.QUESTION, "en", hold_until=time.time() + 3 * 86400)
    async with world.serving():
        assert (await settled(world.telegram.messages)).text.startswith("Hello to you.")


async def test_every_connection_to_sqlite_waits_for_the_disk(tmp_path):
    async with open_store(locate(tmp_path, None)) as store:
        level = sa.select(sa.column("synchronous")).select_from(sa.table("pragma_synchronous"))
        assert [*await store.database.execute(level), *await store.database.prepared(level, {})] == [(2,), (2,)]


async def test_sqlite_is_refused_where_the_host_discards_its_disk(world, monkeypatch):
    finished = await mullover("serve", env=world.env | {"DYNO": "web.1", "MULLOVER_DATA_DIR": "/app/data"})

    assert finished.code and "Heroku" in finished.err and "DATABASE_URL" in finished.err


def test_a_volume_on_such_a_host_is_accepted(tmp_path, monkeypatch):
    from types import SimpleNamespace as Mount

    mounts = [Mount(mountpoint="/", fstype="overlay"), Mount(mountpoint=str(tmp_path / "volume"), fstype="ext4")]
    monkeypatch.setattr(disk.psutil, "disk_partitions", lambda **_: mounts)

    disk.require_lasting(tmp_path / "volume" / "data", {"RENDER": "true"})
    with pytest.raises(disk.StorageError, match="Render"):
        disk.require_lasting(tmp_path / "volume-2", {"RENDER": "true"})


async def test_a_full_disk_fails_health_and_those_who_wait_are_told_once(world, monkeypatch):
    monkeypatch.setattr(storage_outage, "LOOK_SECONDS", 0.05)
    world.model.script = gate = Gate("你好。")
    async with world.serving():
        world.telegram.say("你好")
        world.telegram.say("还在吗")
        await eventually(lambda: world.model.in_flight and not world.telegram.unconfirmed)
        with monkeypatch.context() as full:
            full.setattr(disk, "SPARE_BYTES", 1 << 60)
            await until_health(world.port, 503)
            await eventually(lambda: len(world.telegram.messages()) == 2)
            await asyncio.sleep(0.6)
        gate.open()
        await until_health(world.port, 200)
        await settled(lambda: replies(world)[2:])

    assert [message.text[:5] for message in replies(world)][1] == storage_outage.DELAYED("zh")[:5]
    assert len(replies(world)) == 3


async def test_a_file_that_the_disk_has_no_room_for_is_named_as_unread_and_none_of_it_stays(world, monkeypatch):
    free = iter([True, True, False])
    monkeypatch.setattr("storage.files.has_room", lambda *_: next(free))
    monkeypatch.setattr("storage.files.PART_BYTES", 10)
    async with world.serving(MULLOVER_STRATEGY="direct"):
        reply = await world.on_telegram("Sum it up", document=("notes.txt", b"Some words that need several parts."))

    assert "notes.txt was not read: my disk has no room" in reply.text
    with closing(sqlite3.connect(world.folder / "data" / SQLITE_FILE)) as database:
        assert database.execute("SELECT count(*) FROM file_parts").fetchall() == [(0,)]


async def back_up_to(world, file):
    async with open_store(locate(world.folder / "data", None)) as store:
        await back_up(store.database, file)


def restore(world, file):
    shutil.rmtree(data := world.folder / "data")
    data.mkdir()
    shutil.copy(file, data / SQLITE_FILE)


async def test_after_a_restore_an_old_button_acts_on_nothing_new_and_a_delivered_answer_stands(world, tmp_path):
    world.model.script = lambda body: "From before."
    async with world.serving():
        kept = await world.on_telegram("Hello")
        world.model.script = gate = Gate("As it was delivered.")
        world.telegram.say("Open at the backup")
        await eventually(lambda: world.model.in_flight)
        await back_up_to(world, tmp_path / "backup.db")
        gate.open()
        delivered = await settled(lambda: replies(world)[1:])
        taken_back = await world.on_telegram("After the backup")

    restore(world, tmp_path / "backup.db")
    world.model.script = lambda body: "After the restore."
    async with world.serving():
        await settled(lambda: replies(world)[3:])
        await world.on_telegram("This is given the same id")
        assert "no longer" in await world.toast(taken_back, "Think harder")
        assert not await world.toast(kept, "Think harder")

    assert delivered.text.startswith("As it was delivered.")


async def test_after_a_restore_slack_is_not_asked_again_for_what_was_answered_since(world, tmp_path):
    world.model.script = lambda body: "Hello to you."
    async with world.serving():
        await world.on_slack("Hello", dm=True)
        await asyncio.sleep(0.5)
        await back_up_to(world, tmp_path / "backup.db")
        await world.on_slack("After the backup", dm=True)

    restore(world, tmp_path / "backup.db")
    async with world.serving():
        await eventually(lambda: world.slack.calls_to("conversations.history"))
        await asyncio.sleep(1)

    assert world.model.calls == 2


async def test_postgres_knows_when_it_was_loaded_from_a_dump(postgres_url, tmp_path):
    async with open_store(locate(tmp_path, postgres_url), tmp_path) as store:
        said = Incoming(Place("telegram", "42"), "1", Person("telegram:42"), "Hello", 0)
        await store.messages.add(said, MessageKind.QUESTION, "en")
        await mark_home(store.database)
        assert not await is_restored(store.database)

        [(comment,)] = await store.database.execute(sa.text("SELECT obj_description('messages'::regclass)"))
        for step in (  # what loading a dump comes to
            "ALTER TABLE messages RENAME TO dumped",
            "CREATE TABLE messages AS TABLE dumped",
            f"COMMENT ON TABLE messages IS '{comment}'",
        ):
            await store.database.execute(sa.text(step))
        assert await is_restored(store.database)
