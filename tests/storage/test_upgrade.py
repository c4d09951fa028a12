"""Starting on what a release left, on each database.

`interrupted/0002.db` is a backup of the first release, killed in the middle of its work under `vote`.

"What is 6 times 7?" had one of its two samples, and "And doubled?" waited behind it. Of a run of four sums, two were
done, the third had one sample, and the fourth had none.

`formats/0005.db` is a backup of the second. A Telegram group has `leave.md` in its library, with the default embedder's
vectors, and has asked about `crates.csv`. A Slack admin has scheduled run 1, and "Still waiting" has no answer yet.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from agent.materials.passages.index import Vectors
from agent.materials.passages.local import REPOSITORY
from storage.evals.runs import State
from storage.evals.schedules import Timetable
from storage.sql.database import SQLITE_FILE, locate
from storage.store import open_store
from tests.fakes.loopback import eventually
from tests.fakes.model import prompt_of
from tests.fakes.sums import Adder
from tests.harness import ADMIN, MEMBER, is_placeholder
from tests.storage.test_formats import everything_in, row_counts

INTERRUPTED = Path(__file__).parent / "interrupted" / "0002.db"
SECOND_RELEASE = Path(__file__).parent / "formats" / "0005.db"


def copy_for(world, backup, file):
    """A run goes on only with the model that it began with, and the loopback one has another port each time."""
    file.parent.mkdir()
    shutil.copy(backup, file)
    with closing(sqlite3.connect(file)) as database, database:
        (record,) = database.execute("SELECT record FROM runs").fetchone()
        moved = re.sub(r"127\.0\.0\.1:\d+/v1", world.model.url.removeprefix("http://"), record)
        database.execute("UPDATE runs SET record = ?", [moved])


def restore_on_postgres(file, revision, url):
    """The tables as that release made them, with its rows, so that the later migrations run there too."""
    from storage.migrations import upgrade

    source = sa.create_engine(f"sqlite:///{file}", poolclass=sa.NullPool)
    with source.connect() as old, sa.create_engine(url, poolclass=sa.NullPool).begin() as new:
        upgrade(new, revision)
        tables = sa.MetaData()
        tables.reflect(new)
        for table in tables.sorted_tables:
            if table.name != "alembic_version" and (rows := old.execute(sa.select(table)).mappings().all()):
                new.execute(table.insert(), rows)
                if table.autoincrement_column is not None:
                    new.execute(sa.select(sa.func.setval(f"{table.name}_id_seq", sa.func.max(table.c.id))))


@pytest.fixture
def upgraded(world_on_each_database, database_url, backup):
    world = world_on_each_database
    url = locate(world.folder / "data", database_url)
    copy_for(world, backup, file := world.folder / "data" / SQLITE_FILE)
    if database_url:
        restore_on_postgres(file, backup.stem, url)
    return world, url


@pytest.mark.parametrize("backup", [INTERRUPTED], ids=["0002"])
async def test_a_releases_waiting_questions_are_answered_and_its_run_stops_with_its_results(upgraded):
    world, url = upgraded
    world.model.script = adder = Adder()

    def answers():
        return [m for m in world.telegram.messages() if not is_placeholder(m) and "42" in m.text]

    def refusals():
        return [m for m in world.telegram.messages(ADMIN) if "start a new run" in m.text]

    async with world.serving():
        await eventually(lambda: len(answers()) == 2 and refusals(), timeout=30)

    async with open_store(url) as store:
        run = await store.runs.get(1)
        results = await store.results.read_whole(run, range(4))
        assert run.state == State.STOPPED
        assert "prompts (7af5ba1b → " in run.reason
        assert [result.verdict.correct for result, _ in results] == [True] * 2
    assert not adder.asked


@pytest.mark.parametrize("backup", [SECOND_RELEASE], ids=["0005"])
async def test_a_releases_library_file_and_schedule_work_and_its_waiting_question_is_answered(upgraded):
    world, url = upgraded
    before = row_counts(SECOND_RELEASE)
    async with open_store(url, world.folder / "data") as store:
        rows = await everything_in(store)
        assert {name: len(rows[name]) for name in before} == before
        (upload,) = (await store.messages.first_question("telegram:-5")).outcome.files
        assert (await store.files.path(rows["file_holders"][0].file)).read_text() == upload.text == "crate,jars\n1,18"
        (index,) = await store.documents.indexes([1])
        assert (index.embedder, Vectors.from_bytes(index.vectors).rows.shape[1]) == (REPOSITORY, 384)
        (schedule,) = (await store.schedules.all()).values()
        assert (schedule.timetable, schedule.terms.fail_under) == (Timetable(7, 30, weekday=4), 0.5)
        await store.schedules.advance(schedule, due=1)

    world.model.script = lambda body: "The final answer is 90."
    async with world.serving():
        await eventually(lambda: any("is 90" in message.text for message in world.telegram.messages(MEMBER)))
        await eventually(lambda: any("Run 2 · team · against run 1" in m.text for m in world.slack.all_messages()))
        assert any("Still waiting" in prompt_of(request) for request in world.drafts)

        world.telegram.say("Good morning", user=ADMIN, chat=-5)  # takes the id that the stored question has
        await world.on_telegram("/ask How much leave do we get?", user=ADMIN, chat=-5)
        assert any("Everyone gets 25 days" in prompt_of(request) for request in world.drafts)


async def test_an_old_run_of_an_upload_stays_with_its_chat_and_an_old_file_with_its_sender(tmp_path):
    shutil.copy(SECOND_RELEASE, tmp_path / SQLITE_FILE)
    with closing(sqlite3.connect(tmp_path / SQLITE_FILE)) as database, database:
        (record,) = database.execute("SELECT record FROM runs").fetchone()
        (upload,) = database.execute("SELECT holder_id FROM file_holders").fetchone()
        (plain,) = database.execute("SELECT origin FROM runs").fetchone()
        repeat = json.dumps(json.loads(record) | {"terms": {"baseline": "2", "scheduled": True}})
        for origin, its_record in ((upload, record), (plain, repeat), (999, record), (None, record)):
            columns = "at, state, reason, notes, size, concurrency, round, files_sent"
            copy = f"INSERT INTO runs (origin, record, {columns}) SELECT ?, ?, {columns} FROM runs WHERE id = 1"
            database.execute(copy, [origin, its_record])

    async with open_store(locate(tmp_path, None)) as store:
        homes = [run.home for run in reversed(await store.runs.latest())]
        assert homes == ["everyone", "telegram:-5", "telegram:-5", "admins", "everyone"]
        assert await store.files.brought_by(sender="telegram:42")
