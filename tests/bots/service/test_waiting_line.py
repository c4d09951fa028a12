import asyncio
from contextlib import aclosing

from hypothesis import given
from hypothesis import strategies as st

from agent.system import scheduler
from bots.service.waiting_line import PassedOn, WaitingLine
from tests.fakes.loopback import eventually


class Crowd:
    """Questions, named such as "a1" for the first of person a, which run until they are told to end."""

    def __init__(self, slots):
        self.line = WaitingLine(slots)
        self.running, self.places, self.tasks = [], {}, {}

    async def ask(self, *names):
        for name in names:
            self.tasks[name] = asyncio.create_task(self._run(name))
            await asyncio.sleep(0)

    async def end(self, name):
        self.tasks[name].cancel()
        await asyncio.wait([self.tasks[name]])
        for _ in range(3):
            await asyncio.sleep(0)

    async def _run(self, name):
        async with self.line.slot(name[0], lambda place: self.places.setdefault(name, place), movable=True):
            self.running.append(name)
            try:
                await asyncio.Event().wait()
            finally:
                self.running.remove(name)

    async def aclose(self):
        for name in self.tasks:
            await self.end(name)


async def test_one_person_never_fills_every_slot():
    async with aclosing(Crowd(8)) as crowd:
        await crowd.ask(*(f"a{n}" for n in range(20)), "b1", "c1", "d1")
        assert crowd.running == [*(f"a{n}" for n in range(6)), "b1", "c1"]
        assert (crowd.places["a19"], crowd.places["d1"]) == (14, 1)


async def test_people_take_turns_and_each_keeps_their_own_order():
    async with aclosing(Crowd(1)) as crowd:
        await crowd.ask("a1", "a2", "a3", "b1", "b2", "c1")
        order = []
        while crowd.running:
            order += crowd.running
            await crowd.end(crowd.running[0])

    assert order == ["a1", "b1", "c1", "a2", "b2", "a3"]
    assert (crowd.places["b1"], crowd.places["c1"]) == (1, 2)


async def test_a_closed_line_passes_on_those_who_wait_and_lets_the_rest_finish():
    async with aclosing(Crowd(1)) as crowd:
        await crowd.ask("a1", "b1")
        crowd.line.close()
        await crowd.ask("c1")
        passed = await asyncio.gather(crowd.tasks["b1"], crowd.tasks["c1"], return_exceptions=True)
        assert [type(each) for each in passed] == [PassedOn, PassedOn]
        assert crowd.running == ["a1"]


@given(st.integers(1, 6), st.lists(st.sampled_from("abc") | st.integers(0, 9), max_size=30))
def test_whoever_comes_and_goes_no_slot_is_lost_or_given_twice(slots, events):
    async def play():
        async with aclosing(Crowd(slots)) as crowd:
            for number, event in enumerate(events):
                if isinstance(event, str):
                    await crowd.ask(f"{event}{number}")
                elif crowd.tasks:
                    await crowd.end(list(crowd.tasks)[event % len(crowd.tasks)])
                wanting = {name[0] for name, task in crowd.tasks.items() if not task.done()}
                assert len(crowd.running) <= slots
                assert len(crowd.running) == slots or wanting == {name[0] for name in crowd.running}
        assert crowd.line.has_room

    asyncio.run(play())


async def test_a_question_that_waits_for_a_slow_program_lends_its_slot_to_someone_who_has_none(monkeypatch):
    monkeypatch.setattr(scheduler, "SLOW_SECONDS", 0)
    async with aclosing(Crowd(1)) as crowd, crowd.line.slot("a"):
        await crowd.ask("a2", "b1", "c1")
        assert not crowd.running

        await scheduler.Scheduler().run(lambda _: eventually(lambda: crowd.running), 0)
        assert crowd.running == ["b1"]
        await crowd.end("b1")
        assert not crowd.running
