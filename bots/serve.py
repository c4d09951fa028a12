"""`serve` and `worker`: the long-running process."""

import asyncio
import logging
import os
import signal
import threading
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from agent.errors import MulloverError
from bots.api.routes import ChatApi
from bots.core.assembly import assemble
from bots.core.bot import Bot
from bots.core.intake.reception import Reception
from bots.core.jobs.durable import DRAIN_SECONDS, DurableJobs
from bots.core.jobs.process_registry import registered
from bots.core.jobs.storage_outage import StorageOutage
from bots.core.platform import Platform
from bots.routes import serving_http
from bots.service.background import background, every
from bots.settings import Settings
from bots.wiring import open_database, open_engine, open_platforms
from storage.disk import require_lasting
from storage.erasure import erase_before, tidy
from storage.leases import Lease
from storage.restoring import settle_in
from storage.sql.database import Disowned, StorageError

log = logging.getLogger(__name__)

LAST_SECOND = 23  # after SIGTERM; hosts commonly kill at 25 or 30
TURN_SECONDS = 2
HOUSEKEEPING_SECONDS = 3600
COPIES_SECONDS = 20  # /forget promises a minute, whichever process it was sent to

NO_MODEL = (
    "No model is set. Set LLM_PROVIDER and LLM_API_KEY (or LLM_BASE_URL and LLM_MODEL), "
    "or LLM_PROVIDER=embedded for the small local one."
)
NO_PLATFORM = (
    "No platform is set. Set TELEGRAM_BOT_TOKEN, or SLACK_BOT_TOKEN with SLACK_APP_TOKEN; "
    "see docs/telegram.md and docs/slack.md. For the HTTP API alone, set MULLOVER_API_KEYS."
)


def require_lasting_database(settings: Settings) -> None:
    if not settings.database_url:
        require_lasting(settings.mullover_data_dir, os.environ)


async def run_until_signalled(settings: Settings, *, listen: bool, work: bool) -> None:
    task = asyncio.create_task(run(settings, listen=listen, work=work, test_jail=work))

    def stop() -> None:
        if task.cancelling():
            os._exit(1)
        log.info("Stopping. Whatever is not finished in time resumes at the next start.")
        task.cancel()
        # Nothing is lost by leaving abruptly, so a stuck database or thread is not waited for.
        deadline = threading.Timer(LAST_SECOND, os._exit, [0])
        deadline.daemon = True
        deadline.start()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await task


async def run(settings: Settings, *, listen: bool, work: bool, test_jail: bool = False) -> None:
    """Until cancelled."""
    while True:
        with suppress(Disowned):
            await _run_until_disowned(settings, listen=listen, work=work, test_jail=test_jail)
        log.warning("This process was taken for dead or frozen, and its work has gone to another. It starts afresh.")


async def _run_until_disowned(settings: Settings, *, listen: bool, work: bool, test_jail: bool) -> None:
    """Parts stop in the reverse of this order: intake first, then jobs and API requests."""
    async with AsyncExitStack() as stack:
        engine = await stack.enter_async_context(open_engine(settings, logging.INFO))
        if engine.is_embedded() and not (settings.llm_provider or settings.llm_model):
            raise MulloverError(NO_MODEL)
        engine.require_prices(None, *engine.chat_models)
        platforms = await stack.enter_async_context(open_platforms(settings))
        if not (platforms or settings.api_keys):
            raise MulloverError(NO_PLATFORM)
        require_lasting_database(settings)
        store = await stack.enter_async_context(open_database(settings))
        if work:
            await engine.toolkit()  # a missing key is said now, and the first question does not wait for a download
            engine.outside.start()
        if test_jail:
            await engine.sandbox.prove()

        await settle_in(store.database)
        registry = await stack.enter_async_context(registered(store, works=work))
        await stack.enter_async_context(engine.document_search.serving(store, work=work))
        jobs = DurableJobs(store.database, registry)
        bot = Bot(settings, store, engine, platforms, registry.lease.acting)
        reception, queues = assemble(bot, jobs)

        listening: set[Platform[Any]] = set()
        deliveries = [route for platform in platforms.values() for route in platform.routes(reception)]
        api = ChatApi(bot)
        deliveries += api.routes if settings.api_keys else []
        served = " and ".join([*platforms, *(["the API"] if settings.api_keys else [])])
        http = serving_http(bot, registry, deliveries if listen else None, listening)
        await stack.enter_async_context(_closing_together(jobs.running(queues, work=work), http))
        stack.callback(api.close_within, DRAIN_SECONDS)
        chores = [
            _keep_house(bot),
            every(COPIES_SECONDS, store.files.drop_copies, first_after=0),
            StorageOutage(bot, registry).watch(),
        ]
        if listen:
            log.info("Serving %s, with /healthz on port %d.", served, settings.port)
            chores += [_listen(platform, reception, registry.lease, listening) for platform in platforms.values()]
        else:
            log.info("Running jobs for %s.", " and ".join(platforms) or "no platform")
        tasks = await stack.enter_async_context(background(*chores, store.database.disowned.wait()))
        await next(asyncio.as_completed(tasks))


@asynccontextmanager
async def _closing_together(
    first: AbstractAsyncContextManager[None], second: AbstractAsyncContextManager[None]
) -> AsyncIterator[None]:
    """Each takes a while to finish its work, and there is no time for one after the other."""
    inner, closing = AsyncExitStack(), []
    try:
        async with first:
            await inner.enter_async_context(second)
            try:
                yield
            finally:
                closing.append(asyncio.create_task(inner.aclose()))
    finally:
        await asyncio.gather(*closing)


async def _listen(platform: Platform[Any], reception: Reception, lease: Lease, listening: set[Platform[Any]]) -> None:
    """Where only one process may listen, the others stand by to take its place."""
    claim = f"listening-to-{platform.name}"

    async def our_turn() -> bool:
        with suppress(StorageError):
            return not platform.single_listener or await lease.hold(claim)
        return False

    try:
        while True:
            if await our_turn():
                listening.add(platform)
                async with background(platform.listen(reception)) as (listener,):
                    while await our_turn():
                        if (await asyncio.wait([listener], timeout=TURN_SECONDS))[0]:
                            await listener  # it ends only with a setting that must be mended
                listening.discard(platform)
            await asyncio.sleep(TURN_SECONDS)
    finally:
        with suppress(StorageError):
            await lease.release(claim)  # now, and not only once the jobs have drained


async def _keep_house(bot: Bot) -> None:
    async def clean() -> None:
        if days := bot.settings.mullover_retention_days:
            await erase_before(bot.store.database, time.time() - days * 86400)
        await tidy(bot.store.database, time.time())

    await every(HOUSEKEEPING_SECONDS, clean, first_after=0)
