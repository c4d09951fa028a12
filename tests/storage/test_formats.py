"""Each file in formats/ is a `mullover backup` of a released format, and is never changed. All must open, whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from agent.steps import StepKind
from agent.types import Status, Usage
from storage.evals.candidates import Stage
from storage.migrations import REVISIONS
from storage.sql.database import SQLITE_FILE, StorageError, locate
from storage.sql.schema import metadata
from storage.store import open_store
from storage.transfer import back_up, move_in
from tests.fakes.loopback import eventually
from tests.fakes.model import prompt_of

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=sorted(FORMATS.glob("*.db")), ids=lambda path: path.stem)
def released(request, tmp_path):
    """The URL of a copy in the data folder."""
    (tmp_path / "data").mkdir()
    shutil.copy(request.param, tmp_path / "data" / SQLITE_FILE)
    return locate(tmp_path / "data", None)


async def everything_in(store):
    """Every row, decoded."""
    queries = {table.name: sa.select(table).order_by(*table.primary_key) for table in metadata.sorted_tables}
    return {name: list(await store.database.execute(query)) for name, query in queries.items()}


def test_the_present_format_has_its_file():
    assert (FORMATS / f"{REVISIONS[-1]}.db").exists()


def row_counts(file):
    with closing(sqlite3.connect(file)) as database:
        stored = {name for (name,) in database.execute("SELECT name FROM sqlite_master")} & set(metadata.tables)
        return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in stored}


async def test_what_a_release_stored_is_all_there(released, tmp_path):
    before = row_counts(tmp_path / "data" / SQLITE_FILE)
    async with open_store(released) as store:
        outcome = (await store.messages.first_question("telegram:-5")).outcome
        _, preference, _ = await store.preferences.get("telegram:42", "telegram:42")
        (accepted,) = await store.candidates.in_stage(Stage.ACCEPTED)
        run = await store.runs.get(1)
        results = await store.results.read_whole(run, range(1))

        assert (outcome.solution.answer.short, outcome.solution.answer.status) == ("90", Status.CODE)
        assert [step.kind for step in outcome.solution.steps][:3] == [
            StepKind.THINKING,
            StepKind.ATTEMPT,
            StepKind.PROGRAM,
        ]
        assert outcome.files[0].text == "crate,jars\n1,18"
        assert (preference.strategy, preference.instructions) == ("cot", "请用公制单位")
        assert await store.grants.all() == {"telegram:-5": True}
        assert accepted.answer == "90"
        assert [(result.arm.strategy, result.verdict.correct) for result, _ in results] == [
            ("cot", True),
            ("verified", True),
        ]
        assert (await store.calls.usage(since=0))["slack:U1"] == Usage(2, 20, 10)
        rows = await everything_in(store)
        kept = [(await store.files.path(holder.file)).read_bytes() for holder in rows["file_holders"]]
        assert kept == [part.content for part in rows["file_parts"]]
        for document in rows["documents"]:
            assert "25 days" in (await store.documents.contents(document.id)).parts[0].text
        assert {name: len(rows[name]) for name in before} == before


async def test_the_bot_carries_on_from_it(released, world):
    world.model.script = lambda body: "The final answer is resumed."
    async with world.serving():
        await eventually(lambda: any("resumed" in message.text for message in world.telegram.messages()))
        status = await world.on_slack("/eval status 1", user="U9")

    assert any("Still waiting" in prompt_of(request) for request in world.drafts)
    assert "1/1" in status.text


async def test_a_backup_holds_every_row_and_never_overwrites(released, tmp_path):
    async with open_store(released) as store:
        await back_up(store.database, tmp_path / SQLITE_FILE)
        with pytest.raises(StorageError, match="already exists"):
            await back_up(store.database, tmp_path / SQLITE_FILE)

        async with open_store(locate(tmp_path, None)) as copy:
            assert await everything_in(copy) == await everything_in(store)


async def test_it_goes_to_postgres_and_back_unchanged_and_no_id_is_given_out_twice(released, postgres_url, tmp_path):
    async with open_store(released) as store, open_store(locate(tmp_path, postgres_url)) as postgres:
        last = await store.messages.get((await everything_in(store))["messages"][-1].id)
        await store.database.execute(sa.text(f"DELETE FROM messages WHERE id = {last.id}"))
        await move_in(store.database, postgres.database)
        await back_up(postgres.database, tmp_path / SQLITE_FILE)

        async with open_store(locate(tmp_path, None)) as back:
            assert await everything_in(store) == await everything_in(postgres) == await everything_in(back)
            for copy in (postgres, back):
                assert await copy.messages.add(last.incoming, last.kind, "en") == last.id + 1
