import time
from datetime import UTC, datetime

import sqlalchemy as sa

from agent.evals.types import Arm, Dataset, Grade, Item, Result, Run, Transcript
from agent.types import Usage
from storage.erasure import erase_before, erase_person
from storage.evals.candidates import Stage
from storage.evals.results import Count, Trial, results
from storage.evals.runs import State, run_items

ARM = Arm("cot", "fake")
RIGHT, UNGRADED = Grade(True, "1", "Matches."), Grade(None, "1", "Unclear.")


async def begin(store, ids, name="sums", follower=None):
    record = Run(0, name, "hash", (ARM,), 0, 1, "v1", {"search": "off"}, datetime.now(UTC))
    run = await store.runs.add(record, Dataset(name, tuple(Item(str(id_), "Q\0?", "1") for id_ in ids)), 4)
    return await store.runs.begin(run, follower)


async def save(store, run, position, verdict):
    trial = Trial(run.id, position, 0, 0)
    await store.calls.record(trial.owner, "request", "reply", None, Usage(1))
    await store.results.save(trial, run.round, Result(ARM, str(position), 0, verdict), Transcript("A\0", ()))


async def kept_calls(store, run):
    found = await store.calls.results([Trial(run.id, position, 0, 0).owner for position in range(run.size)])
    return [bool(kept) for kept in found.values()]


async def candidate(store, person, stage):
    fields = {"message_id": 1, "conversation": "c", "question": "Q", "corrected": True, "authors": (person,)}
    return (await store.candidates.add(person=person, stage=stage, **fields)).id


async def test_a_new_round_leaves_only_graded_results_alone(store):
    run = await begin(store, range(4))
    for position, verdict in enumerate((RIGHT, None, UNGRADED)):
        await save(store, run, position, verdict)
    assert await store.results.count(run) == Count(planned=4, done=3, errors=1, graded=1)
    assert await store.results.open_positions(run, 10) == [3]

    run = await store.runs.begin(run, None)
    assert await store.results.open_positions(run, 10) == [1, 2, 3]
    assert list(await store.results.unsettled(run, range(4))) == [Trial(run.id, position, 0, 0) for position in (1, 2)]
    await save(store, run, 0, None)
    await save(store, run, 1, RIGHT)
    assert [result.verdict for result in await store.results.read(run, range(4))] == [RIGHT, RIGHT, UNGRADED]


async def test_an_earlier_round_can_neither_start_nor_end_a_run(store):
    first = await begin(store, range(1))
    second = await store.runs.begin(first, None)
    assert await store.runs.begin(first, None) is None
    assert not await store.runs.end(first, State.STOPPED)
    assert (await store.runs.goes_on(first), await store.runs.goes_on(second)) == (False, True)


async def test_forgetting_a_person_takes_their_items_out_of_team_runs_only(store):
    ids = [await candidate(store, "slack:U1", Stage.DROPPED), await candidate(store, "slack:U2", Stage.ACCEPTED)]
    team, other = await begin(store, ids, "team"), await begin(store, ids)
    for run in (team, other):
        for position in range(2):
            await save(store, run, position, None)

    await erase_person(store.database, "slack:U1")
    assert await kept_calls(store, team) == [False, True]
    assert await kept_calls(store, other) == [True, True]
    assert not await store.runs.goes_on(team)
    await save(store, team, 0, RIGHT)  # it was in flight
    assert list(await store.runs.items(team, range(2))) == [1]
    assert await store.results.count(team) == Count(1, 1, 1, 0)
    assert await store.results.count(other) == Count(2, 2, 2, 0)


async def test_retention_erases_old_runs_whose_ids_never_return(store):
    working, old = await begin(store, range(1), follower=5), await begin(store, range(2))
    await save(store, old, 0, RIGHT)
    await erase_before(store.database, time.time() + 1)

    assert await store.runs.latest() == [working]
    for table in (run_items, results):
        assert not await store.database.execute(sa.select(table.c.run).where(table.c.run == old.id))
    assert (await begin(store, range(1))).id > old.id


async def test_a_dropped_candidate_that_lapses_leaves_no_copy_in_a_newer_run(store):
    ids = [await candidate(store, "slack:U1", stage) for stage in (Stage.DROPPED, Stage.ACCEPTED)]
    moment = time.time()
    run = await begin(store, ids, "team")
    await erase_before(store.database, moment)
    assert list(await store.runs.items(run, range(2))) == [1]
