import asyncio
import os
import random
import time

import pytest
import sqlalchemy as sa

from storage.erasure import erase_before, erase_person, tidy
from storage.files import PART_BYTES, file_parts
from storage.messages import MessageKind, messages
from storage.sql.database import SQLITE_FILE, locate
from storage.store import open_store
from storage.transfer import back_up
from storage.types import Incoming, Person, Place

LONG = random.Random(0).randbytes(2 * PART_BYTES + 5)


async def sent_by(store, person, content):
    incoming = Incoming(Place("slack", "C1"), str(time.time_ns()), Person(person), "", 0)
    message_id = await store.messages.add(incoming, MessageKind.QUESTION, "en", done=True)
    return await store.files.held_by(messages, message_id).keep(content)


async def stored_bytes(store):
    [(size,)] = await store.database.execute(sa.select(sa.func.sum(sa.func.length(file_parts.c.content))))
    return size or 0


async def test_a_file_is_stored_once_and_another_machine_has_it(store, tmp_path):
    first, second, empty = await asyncio.gather(*map(sent_by, [store] * 3, "abc", (LONG, LONG, b"")))

    assert first == second
    assert await stored_bytes(store) == len(LONG)
    async with open_store(store.database.url, tmp_path / "elsewhere") as other:
        paths = await asyncio.gather(*map(other.files.path, (first, first, empty)))
        assert [path.read_bytes() for path in paths] == [LONG, LONG, b""]


async def test_it_goes_with_the_last_person_who_sent_it(store, tmp_path):
    file_id = await sent_by(store, "a", b"salaries of 2031")
    await sent_by(store, "b", b"salaries of 2031")
    await erase_person(store.database, "a")
    await store.files.drop_copies()
    assert (await store.files.path(file_id)).read_bytes() == b"salaries of 2031"

    await erase_person(store.database, "b")
    with pytest.raises(FileNotFoundError):
        await store.files.path(file_id)
    await store.files.drop_copies()

    assert await stored_bytes(store) == 0
    assert not any(b"salaries" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


async def test_retention_erases_only_the_files_of_old_messages(store):
    await sent_by(store, "a", b"old")
    moment = time.time()
    await sent_by(store, "a", b"newer")
    await erase_before(store.database, moment)

    assert await stored_bytes(store) == len(b"newer")


async def test_a_file_made_after_its_question_was_erased_does_not_linger(store):
    await store.files.held_by(messages, 99).keep(b"chart")
    await tidy(store.database, time.time())

    assert await stored_bytes(store) == 0


async def test_a_file_that_was_stored_in_part_is_not_served_until_it_is_sent_again(store):
    file_id = await sent_by(store, "a", LONG)
    await store.database.execute(file_parts.delete().where(file_parts.c.position == 1))
    with pytest.raises(FileNotFoundError):
        await store.files.path(file_id)

    await sent_by(store, "a", LONG)
    assert (await store.files.path(file_id)).read_bytes() == LONG


async def test_an_unused_copy_is_dropped_and_made_again_when_needed(store):
    copy = await store.files.path(file_id := await sent_by(store, "a", b"rates"))
    os.utime(copy, (0, 0))
    await store.files.drop_copies()

    assert not copy.exists()
    assert (await store.files.path(file_id)).read_bytes() == b"rates"


async def test_a_backup_holds_the_files(store, tmp_path):
    file_id = await sent_by(store, "a", LONG)
    await back_up(store.database, tmp_path / SQLITE_FILE)

    async with open_store(locate(tmp_path, None)) as copy:
        assert (await copy.files.path(file_id)).read_bytes() == LONG
