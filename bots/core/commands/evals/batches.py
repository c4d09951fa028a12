"""A chat run as durable jobs, one for each batch of items, which any worker may take."""

from functools import partial
from weakref import WeakValueDictionary

from bots.core.bot import Bot
from bots.core.jobs.queue import Job, Jobs, Queue
from bots.service.evals.running.runner import Runner
from bots.service.evals.running.slots import Slots
from bots.service.logs import working_on
from storage.evals.runs import State, StoredRun

EVALS = "evals"
SMALLEST_BATCH = 16  # trials
BATCHES_AT_ONCE = 6  # in each process; they overlap, so that one slow item leaves no slot idle
QUEUED_AHEAD = 48  # batches of one run; a long run neither floods the queue nor keeps other runs waiting


def queue(bot: Bot, jobs: Jobs) -> Queue:
    return Queue(EVALS, BATCHES_AT_ONCE, _Worker(bot, jobs).run_batch, partial(_unfinished, bot))


async def enqueue_first(jobs: Jobs, run: StoredRun) -> None:
    """Each of these batches queues another when it ends."""
    for number in range(min(QUEUED_AHEAD, len(_batches(run)))):
        await jobs.enqueue(_job(run, number))


def _batches(run: StoredRun) -> list[range]:
    return run.pages(max(run.concurrency, SMALLEST_BATCH))


def _job(run: StoredRun, batch: int) -> Job:
    return Job(EVALS, f"{run.id:09}:{run.round}:{batch:06}")


class _Worker:
    def __init__(self, bot: Bot, jobs: Jobs) -> None:
        self._jobs = jobs
        self._bot = bot
        self._slots = Slots()
        self._runners: WeakValueDictionary[tuple[int, int], Runner] = WeakValueDictionary()

    async def run_batch(self, key: str) -> None:
        bot = self._bot
        run_id, round_, number = map(int, key.split(":"))
        working_on.set(f"run {run_id}")
        run = await bot.store.runs.get(run_id)
        if run is None or (run.state, run.round) != (State.RUNNING, round_):
            return
        runner = self._runners.setdefault(
            (run_id, round_), Runner(bot.settings, bot.engine, bot.store, run, self._slots)
        )
        pages = _batches(run)
        await runner.work([pages[number]])
        if number + QUEUED_AHEAD < len(pages) and await bot.store.runs.goes_on(run):
            await self._jobs.enqueue(_job(run, number + QUEUED_AHEAD))


async def _unfinished(bot: Bot) -> list[Job]:
    jobs: list[Job] = []
    for run in await bot.store.runs.latest(state=State.RUNNING):
        if run.follower:  # a terminal's run is never the bot's
            length = len(_batches(run)[0])
            positions = await bot.store.results.open_positions(run, QUEUED_AHEAD * length)
            numbers = sorted({position // length for position in positions})[:QUEUED_AHEAD]
            jobs += (_job(run, number) for number in numbers or [0])  # with nothing left, any batch finishes the run
    return jobs
