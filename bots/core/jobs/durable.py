"""Durable jobs on DBOS: one workflow for each job, taken over when its process dies or freezes."""

import asyncio
import contextvars
import logging
from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, SetEnqueueOptions, SetWorkflowID, WorkflowStatus

from bots.core.jobs.balancing import LOOK_SECONDS, Balancer
from bots.core.jobs.process_registry import ProcessRegistry
from bots.core.jobs.queue import Job, Queue
from bots.service.background import Tasks, background, every
from bots.service.waiting_line import PassedOn
from storage.restoring import JOBS_FILE
from storage.sql.database import Database, Disowned, libpq_url, patient, tune_sqlite
from storage.sql.locks import listen_for_others, notify_others

log = logging.getLogger(__name__)

# DBOS runs only work of its own version, so changing this would strand whatever is queued at an upgrade.
VERSION = "1"
REST_FOR_EACH_JOB = 0.001  # seconds
LONGEST_REST = 0.1
TAKEOVER_SECONDS = 3
STRANDED_AFTER = 10  # of those looks; on a busy machine a job takes several to start
SWEEP_SECONDS = 20
DRAIN_SECONDS = 15
MOST_CRASHES = 25  # of processes that were running a job; so many, since a crash counts against the innocent too
CRASHED = "MAX_RECOVERY_ATTEMPTS_EXCEEDED"
FINISHED = ["SUCCESS", "ERROR", "CANCELLED", CRASHED]


class DurableJobs:
    def __init__(self, database: Database, registry: ProcessRegistry) -> None:
        self._database = database
        self._lease, self._locks = registry.lease, registry.locks
        self._queues: dict[str, Queue] = {}
        self._worked: list[str] = []  # the queues whose jobs this process runs
        self._resting: dict[str, bool] = {}  # for each queue that was just woken, whether it is wanted again
        self._running = Tasks()
        self._in_hand: dict[asyncio.Task[Any], str] = {}  # each workflow's job, until DBOS has recorded its end
        self._idle: Counter[str] = Counter()  # for how many looks a job has been ours and not in hand
        self._balancers: dict[str, Balancer] = {}  # by queue
        self._passed_on = asyncio.Event()

        @DBOS.workflow(name="job", max_recovery_attempts=MOST_CRASHES)
        async def workflow(queue: str, key: str, partition: str | None = None) -> None:
            await self._run(Job(queue, key, partition))

        self._workflow = workflow

    async def enqueue(self, job: Job) -> None:
        with SetWorkflowID(job.id), SetEnqueueOptions(queue_partition_key=job.partition):
            await DBOS.enqueue_workflow_async(job.queue, self._workflow, job.queue, job.key, job.partition)
        self._wake(job.queue)
        await notify_others(self._database, job.queue)

    async def erase(self, jobs: Collection[Job]) -> None:
        await _delete([job.id for job in jobs])

    @asynccontextmanager
    async def running(self, queues: Sequence[Queue], *, work: bool) -> AsyncIterator[None]:
        """While this is open, jobs can be enqueued, and with `work` they are also run."""
        self._queues = {queue.name: queue for queue in queues}
        try:
            await self._launch(work)
            await self._take_over()
            await self._sweep()
            chores = [every(TAKEOVER_SECONDS, self._take_over), every(SWEEP_SECONDS, self._sweep)]
            for queue in queues:
                if work and queue.line:
                    self._balancers[queue.name] = Balancer(queue.line, self._locks, partial(self._wake, queue.name))
                    chores += [every(LOOK_SECONDS, self._balancers[queue.name].look), every(0, self._requeue)]
            if work and not self._database.is_sqlite:
                chores.append(listen_for_others(self._database, self._wake))
            async with background(*chores, self._end_if_disowned()):
                yield
        finally:
            await self._drain()

    def _wake(self, queue: str) -> None:
        """At once, but with a rest in between that grows with the load: each look at a long queue is costly."""
        if queue in self._balancers and self._balancers[queue].leaves_it_to_others:
            return
        if queue in self._resting:
            self._resting[queue] = True
        elif queue in self._worked:
            DBOS.wake_queue(queue)
            self._resting[queue] = False
            asyncio.get_running_loop().call_later(
                min(REST_FOR_EACH_JOB * len(self._running), LONGEST_REST), self._end_rest, queue
            )

    def _end_rest(self, queue: str) -> None:
        if self._resting.pop(queue):
            self._wake(queue)

    async def _launch(self, work: bool) -> None:
        DBOS(config=self._config())
        self._worked = list(self._queues) if work else []
        DBOS.listen_queues(self._worked)
        DBOS.launch()  # on the event loop's own thread, so that jobs run on this loop
        for queue in self._queues.values():
            await DBOS.register_queue_async(
                queue.name,
                worker_concurrency=queue.at_once,
                partition_concurrency=1 if queue.partitioned else None,
                polling_interval_sec=3,  # only a safety net: queues are woken
                on_conflict="always_update" if work else "never_update",
            )

    def _config(self) -> DBOSConfig:
        config: DBOSConfig = {
            "name": "mullover",
            "application_version": VERSION,
            "executor_id": self._lease.process,
            "log_level": "WARNING",
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 0.5,  # unused, but stopping waits for it
            "max_executor_threads": 8,
        }
        if not self._database.is_sqlite:
            return config | {
                "system_database_url": libpq_url(self._database.url),
                "sys_db_pool_size": 5,
                "db_engine_kwargs": {"connect_args": dict(self._database.session_options)},
            }
        # A file of its own, so that DBOS's threads and our queries never wait for each other's locks.
        url = f"sqlite:///{self._database.file.with_name(JOBS_FILE)}"
        engine = sa.create_engine(url, pool_size=1, max_overflow=0, connect_args={"isolation_level": "IMMEDIATE"})
        sa.event.listen(engine, "connect", tune_sqlite)
        # What a power cut takes from this file, the sweep gives back, so its commits need not wait for the disk.
        pragmas = "PRAGMA foreign_keys=ON; PRAGMA synchronous=NORMAL"
        sa.event.listen(engine, "connect", lambda connection, _: connection.executescript(pragmas))
        return config | {"system_database_url": url, "system_database_engine": engine}

    async def _run(self, job: Job) -> None:
        workflow = asyncio.current_task()
        assert workflow
        self._in_hand[workflow] = job.id
        workflow.add_done_callback(self._in_hand.pop)
        # A finished job may free its partition, but DBOS would wait for its next poll.
        workflow.add_done_callback(lambda _: self._wake(job.queue))
        try:
            # The work runs outside DBOS's context, since it has its own checkpoints and needs none of DBOS's.
            await self._running.start(self._run_claimed(job), contextvars.Context())
        except PassedOn:
            workflow.add_done_callback(lambda _: self._passed_on.set())

    async def _run_claimed(self, job: Job) -> None:
        """DBOS may hand a job out twice, as when its record is deleted under it. The claim is what keeps them apart."""
        patient.set(True)
        try:
            async with self._lease.claiming(job.claim):
                await self._queues[job.queue].run(job.key)
        except PassedOn:
            raise
        except Disowned:
            pass
        except Exception:
            log.exception("Job %s failed, and will be tried again.", job.id)

    async def _end_if_disowned(self) -> None:
        await self._database.disowned.wait()
        await self._running.aclose()

    async def _requeue(self) -> None:
        await self._passed_on.wait()
        self._passed_on.clear()
        await self._sweep()

    async def _take_over(self) -> None:
        """Free the claims and requeue the jobs of every process that has no lease."""
        pending = await _list(["PENDING"])
        owners = {job.executor_id for job in pending if job.executor_id} | await self._lease.claimants()
        living = {peer.process for peer in await self._lease.peers()}  # read last, so that no newcomer is missed
        for process in owners - living - {self._lease.process}:
            await self._lease.clear_after(process)
            log.info("Took over %d jobs from %s.", len(await DBOS.recover_workflows_async([process])), process)
            for name in self._queues:
                self._wake(name)
        await self._clear_stranded({job.workflow_id for job in pending if job.executor_id == self._lease.process})

    async def _clear_stranded(self, ours: set[str]) -> None:
        """If DBOS fails to record a job's start or end, as on a full disk, it would block its conversation for ever."""
        self._idle = Counter({job: self._idle[job] + 1 for job in ours.difference(self._in_hand.values())})
        if stranded := [job for job, looks in self._idle.items() if looks > STRANDED_AFTER]:
            await _delete(stranded)
            await self._sweep()

    async def _sweep(self) -> None:
        """Our tables are the truth: whatever they hold unfinished gets a job, and finished jobs leave no record."""
        finished = await _list(FINISHED)
        for name, _, key in (job.workflow_id.partition(":") for job in finished if job.status == CRASHED):
            if name in self._queues and (set_aside := self._queues[name].set_aside):
                await set_aside(key)
        await _delete([job.workflow_id for job in finished])
        queued = {job.workflow_id for job in await _list(["ENQUEUED", "PENDING"])}
        for queue in self._queues.values():
            for job in await queue.unfinished():
                if job.id not in queued:
                    await self.enqueue(job)

    async def _drain(self) -> None:
        """Let running jobs finish for a while. The rest stay pending, for the next process to take over."""
        loop = asyncio.get_running_loop()
        seconds = DRAIN_SECONDS if self._running and not self._database.disowned.is_set() else 0
        self._worked = []
        for queue in self._queues.values():
            if queue.line:
                queue.line.close()
        pool = ThreadPoolExecutor()
        await loop.run_in_executor(
            pool, lambda: DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)
        )
        loop.set_default_executor(pool)  # DBOS put its own there, and has just shut it down
        await self._running.aclose()


async def _list(statuses: list[str]) -> list[WorkflowStatus]:
    return await DBOS.list_workflows_async(status=statuses, load_input=False, load_output=False)


async def _delete(ids: list[str]) -> None:
    for start in range(0, len(ids), 500):
        await DBOS.delete_workflows_async(ids[start : start + 500])
