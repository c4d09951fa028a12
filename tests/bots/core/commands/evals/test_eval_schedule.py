from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bots.core.commands.evals.scheduling import next_time
from bots.settings import Settings
from bots.wiring import open_database
from storage.evals.schedules import Timetable, schedules
from tests.fakes.loopback import eventually
from tests.fakes.model import Failure
from tests.fakes.sums import Adder, number_in, sums
from tests.harness import ADMIN, MEMBER

BERLIN = ZoneInfo("Europe/Berlin")


async def command(world, text, **options):
    return await world.on_telegram(text, user=ADMIN, **options)


def database_of(world):
    return open_database(Settings(**{name.lower(): value for name, value in world.env.items()}))


def said(world, words):
    return [message for message in world.telegram.messages(ADMIN) if words in (message.text or "")]


@pytest.mark.parametrize(
    ("timetable", "after", "expected"),
    [
        (Timetable(9, 0), "2027-03-27 08:59", "2027-03-27 09:00"),
        (Timetable(9, 0), "2027-03-27 09:00", "2027-03-28 09:00"),  # the clocks go forward that night
        (Timetable(2, 30), "2027-10-31 02:30", "2027-11-01 02:30"),  # and that night 02:30 comes twice
        (Timetable(7, 30, weekday=4), "2027-03-27 06:00", "2027-04-02 07:30"),
    ],
)
def test_a_schedule_goes_by_the_clock_on_the_wall(timetable, after, expected):
    after, expected = (datetime.fromisoformat(text).replace(tzinfo=BERLIN).timestamp() for text in (after, expected))
    assert next_time(timetable, after, BERLIN) == expected


async def test_a_schedule_outlasts_a_restart_runs_once_and_is_quiet_until_the_score_falls(world_on_each_database):
    world = world_on_each_database
    world.model.script = Adder()
    async with world.serving():
        await command(world, "/eval --strategy cot", document=("sums.jsonl", sums(10)))
        await eventually(lambda: len(world.telegram.files(ADMIN)) == 4)
        assert "also takes weekly" in (await command(world, "/eval schedule daily friday 1")).text
        assert "against run 1 · Friday at 07:30" in (await command(world, "/eval schedule weekly fri 7:30 1")).text
    async with database_of(world) as store:
        await store.database.execute(schedules.update().values(due=1))

    async with world.serving():
        [line] = await eventually(lambda: said(world, "Run 2 · sums.jsonl · against run 1"))
        assert "no change" in line.text
        assert "\n" not in line.text
        assert (world.model.calls, len(world.telegram.files(ADMIN))) == (20, 4)

        world.model.script = Adder(dict.fromkeys(range(8), "The final answer is 7."))
        fall = await command(world, "/eval schedule now 1")
        assert "The gate failed" in fall.text
        assert "What is 7 + 1000?" in fall.text
        await eventually(lambda: len(world.telegram.files(ADMIN)) == 8)
        assert "is off" in (await command(world, "/eval schedule off 1")).text
        assert "Nothing is scheduled" in (await command(world, "/eval schedule")).text
    assert world.model.calls == 30


async def test_a_schedule_keeps_its_hour_when_the_time_zone_changes(world):
    async def hour_in_berlin():
        async with database_of(world) as store:
            return datetime.fromtimestamp((await store.schedules.all())[1].due, BERLIN).hour

    async def moved():
        return await hour_in_berlin() == 9

    world.model.script = Adder()
    async with world.serving(MULLOVER_TIMEZONE="Asia/Shanghai"):
        await command(world, "/eval --strategy cot", document=("sums.jsonl", sums(1)))
        await command(world, "/eval schedule daily 1")
    assert await hour_in_berlin() in (2, 3)
    async with world.serving(MULLOVER_TIMEZONE="Europe/Berlin"):
        await eventually(moved)


async def test_an_outage_during_a_scheduled_run_is_waited_out(world, monkeypatch):
    monkeypatch.setattr("bots.service.evals.running.runner.PAUSES", (0, 0, 0))
    world.model.script = adder = Adder()
    async with world.serving():
        await command(world, "/eval --strategy cot", document=("sums.jsonl", sums(40)))
        await command(world, "/eval schedule daily 1")
        world.model.script = lambda body: Failure(500) if 60 < world.model.calls < 300 else adder(body)
        line = await command(world, "/eval schedule now 1")
    assert "100.0% → 100.0%, no change." in line.text
    assert sorted(adder.asked) == sorted([*range(40)] * 2)


async def test_an_admin_applies_the_recommended_arm_by_its_button_and_undoes_it(world):
    world.model.script = lambda body: f"The final answer is {(number_in(body) or 0) + 1000 * (body['model'] == 'good')}"
    async with world.serving():
        scores = await command(world, "/eval --strategy cot --model fake,good", document=("sums.jsonl", sums(20)))
        assert "Use cot · good." in scores.text
        assert "admin" in await world.toast(scores, "Make B the default", user=MEMBER)
        await world.toast(scores, "Make B the default", user=ADMIN)
        [applied] = await eventually(lambda: said(world, "default is now cot · good"))
        assert "cot on good" in (await world.on_telegram("/mode")).text
        assert "1005" in (await world.on_telegram("What is 5 + 1000?")).text

        assert "admin" in await world.toast(applied, "Undo", user=MEMBER)
        await world.toast(applied, "Undo", user=ADMIN)
        await eventually(lambda: "Took back cot · good" in applied.text)
        assert "verified on fake" in (await world.on_telegram("/mode")).text
        assert "undone by telegram:1" in (await command(world, "/eval history")).text
