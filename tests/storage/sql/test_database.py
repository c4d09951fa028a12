import asyncio
import sqlite3
from contextlib import aclosing, closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from agent.types import Answer, Solution, Status, Usage
from storage.messages import Conclusion, MessageKind
from storage.migrations import REVISIONS, upgrade
from storage.sql.database import Database, StorageError, locate
from storage.sql.schema import metadata
from storage.store import open_store
from storage.types import Incoming, Person, Place

OUTCOME = Conclusion(Solution(Answer("42", "42", Status.CODE)), "verified", "m")


def said(text="Hello", message_id="1"):
    return Incoming(Place("telegram", "42"), message_id, Person("telegram:42"), text, 1.0)


async def test_the_migrations_build_the_tables_that_a_new_database_gets(database_url, tmp_path):
    async with aclosing(Database(url := locate(tmp_path, database_url))) as database:
        await database.transaction(lambda connection: connection.run_sync(upgrade, REVISIONS[0]))
    async with open_store(url) as store, store.database.engine.connect() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )

    assert differences == []


async def test_a_database_from_a_later_version_is_refused(store):
    await store.database.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer Mullover"):
        async with open_store(store.database.url):
            pass


async def test_any_text_can_be_stored(store):
    message_id = await store.messages.add(
        said("'); DROP TABLE messages; -- \x00 中文 \ud83d"), MessageKind.QUESTION, "zh"
    )

    assert (await store.messages.get(message_id)).incoming.text == "'); DROP TABLE messages; -- \x00 中文 ?"


async def test_one_of_several_deliveries_is_stored(store):
    ids = await asyncio.gather(*(store.messages.add(said(), MessageKind.QUESTION, "en") for _ in range(5)))

    assert ids.count(None) == 4
    assert await store.messages.waiting() == 1


async def test_an_answer_is_refused_if_its_question_changed_or_has_one_already(store):
    messages = store.messages
    stale = await messages.get(await messages.add(said(), MessageKind.QUESTION, "en"))
    assert await messages.join(stale, said("more", "2"), said("Hello more"), hold_until=0)
    assert not await messages.conclude(stale, OUTCOME)

    fresh = await messages.get(stale.id)
    assert await messages.conclude(fresh, OUTCOME)
    assert not await messages.conclude(fresh, OUTCOME)
    await messages.finish(fresh.id)
    assert not await messages.stop(fresh)
    assert (await messages.get(stale.id)).outcome == OUTCOME


async def test_concurrent_calls_are_all_recorded_and_their_numbers_outlive_their_results(store):
    usage = Usage(1, 10, 5, 2, 0.5)
    await asyncio.gather(
        *(store.calls.record(f"owner {n % 2}", f"request {n}", {"n": n}, "p", usage) for n in range(40))
    )
    await store.calls.discard("owner 0")

    results = await store.calls.results(["owner 0", "owner 1"])
    assert results == {"owner 0": {}, "owner 1": {f"request {n}": {"n": n} for n in range(1, 40, 2)}}
    assert (await store.calls.usage(since=0))["p"] == Usage(40, 400, 200, 80, 20.0)


async def test_turns_are_shared_by_processes_and_progress_leaves_room_for_answers(store):
    async with open_store(store.database.url) as other:
        spare = [await store.paces.book("chat", interval=1000, burst=2, within=0) is not None for _ in range(3)]
        waits = [await paces.book("chat", 1000, 3, within=2500) for paces in (other.paces, store.paces) * 2]
        await store.paces.pause("chat", 1000)
        await store.paces.pause("chat", 1)

        assert spare == [True, True, False]
        assert waits == pytest.approx([0, 1000, 2000, None], abs=100)
        assert await other.paces.paused_for("chat") > 900
        assert await other.paces.paused_for("another chat") == 0


async def test_a_new_sqlite_file_opens_while_another_process_is_setting_it_up(tmp_path):
    url = locate(tmp_path, None)
    with closing(sqlite3.connect(url.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        asyncio.get_running_loop().call_later(0.3, other.execute, "COMMIT")

        async with open_store(url) as store:
            assert await store.database.execute(sa.text("PRAGMA journal_mode")) == [("wal",)]
