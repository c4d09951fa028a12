"""The library in chat. Who sees what is tested on the tools that a chat's question gets, in test_consulting.py."""

import pytest
import sqlalchemy as sa

from storage.erasure import erase_before
from storage.sql.database import locate
from storage.store import open_store
from tests.fakes.embeddings import FakeEmbeddings
from tests.fakes.loopback import eventually
from tests.harness import ADMIN, MEMBER

LEAVE = b"# Leave\n\nEveryone gets 25 days of holiday a year."


async def test_a_channel_keeps_lists_replaces_and_removes_its_own_documents(world):
    async with world.serving():
        added = await world.on_slack("/library add", files={"leave.md": LEAVE, "song.mp3": b"ID3\0\0"})
        assert "Added leave.md" in added.text and "song.mp3 was not read" in added.text
        assert "leave.md" in (await world.on_slack("/library", user="U2")).text
        assert "is empty" in (await world.on_slack("/library", channel="C2")).text
        assert "There is no leave.md" in (await world.on_slack("/library remove leave.md", channel="C2")).text

        newer = {"leave.md": LEAVE.replace(b"25", b"28")}
        assert "Someone else added" in (await world.on_slack("/library add", files=newer, user="U2")).text
        assert "Someone else added" in (await world.slack.whispered("/library remove leave.md", user="U2")).text
        assert "Only admins" in (await world.slack.whispered("/library add --everywhere", files=newer)).text
        assert "Replaced leave.md" in (await world.on_slack("/library add", files=newer)).text
        assert "Attach the files" in (await world.on_slack("/library add")).text

        assert "Removed leave.md" in (await world.on_slack("/library remove Leave", user="U9")).text
        assert "is empty" in (await world.on_slack("/library")).text


async def test_a_file_that_telegram_will_not_hand_over_is_refused_with_telegrams_limit(world):
    async with world.serving():
        assert "over 20 MB" in (await world.on_telegram("/library add", document=("a.txt", bytes(21 << 20)))).text


async def test_retention_leaves_the_library_alone_and_forget_erases_what_a_person_added(world_on_each_database):
    world = world_on_each_database
    url = locate(world.folder / "data", world.env.get("DATABASE_URL"))
    async with world.serving(), open_store(url, world.folder / "data") as store:
        await world.on_telegram("/library add", document=("mine.md", LEAVE))
        await world.on_telegram("/library add —everywhere", document=("ours.txt", b"Doors open at 8."), user=ADMIN)
        await erase_before(store.database, 2e10)
        listed = await world.on_telegram("/library")
        assert "mine.md" in listed.text and "ours.txt" in listed.text
        assert "Only admins" in (await world.on_telegram("/library remove ours.txt")).text

        await world.toast(await world.on_telegram("/forget"), "Erase it all", MEMBER)

        assert "mine.md" not in (await world.on_telegram("/library")).text
        assert [text for (text,) in await store.database.execute(sa.text("SELECT text FROM document_parts"))] == [
            '"Doors open at 8."'
        ]


async def test_indexing_by_meaning_goes_on_in_the_background_and_shows_its_progress(world, monkeypatch):
    monkeypatch.setattr("bots.service.library.library.EMBEDDING_SECONDS", 0.05)

    async def indexed():
        return "indexing" not in (await world.on_telegram("/library")).text

    async with FakeEmbeddings() as embeddings, world.serving(**embeddings.environment(world.folder)):
        embeddings.gate.clear()
        await world.on_telegram("/library add", document=("leave.md", LEAVE))
        assert "indexing by meaning, 0%" in (await world.on_telegram("/library")).text
        embeddings.gate.set()
        await eventually(indexed)


@pytest.mark.parametrize("captioned", [0, 2])
async def test_one_caption_keeps_a_whole_album(world, captioned):
    async with world.serving():
        for number in range(3):
            caption = "/library add" if number == captioned else ""
            world.telegram.say(caption, album=7, document=(f"part{number}.md", LEAVE))
        listed = await world.on_telegram("/library")

    assert [f"part{number}.md" in listed.text for number in range(3)] == [True] * 3
