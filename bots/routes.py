"""The HTTP side of a process: `/healthz`, `/metrics`, the platforms' deliveries and the API."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from agent.errors import MulloverError
from bots.core.bot import Bot
from bots.core.jobs.durable import DRAIN_SECONDS
from bots.core.jobs.process_registry import ProcessRegistry
from bots.core.platform import Platform
from bots.service import metrics
from storage.disk import has_room
from storage.sql.database import StorageError

log = logging.getLogger(__name__)

DATABASE_SECONDS = 5


@asynccontextmanager
async def serving_http(
    bot: Bot, registry: ProcessRegistry, deliveries: Sequence[web.RouteDef] | None, listening: Collection[Platform[Any]]
) -> AsyncIterator[None]:
    """A worker takes no deliveries, and opens no port but the one for metrics."""

    async def health(_: web.Request) -> web.Response:
        waiting = await _count_waiting(bot)
        parts = {
            "database": waiting is not None and registry.lease.is_renewable,
            "disk": has_room(bot.settings.mullover_data_dir),
            "workers": registry.has_worker or not waiting,
            **{platform.name: platform.healthy() for platform in listening},
        }
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def measurements(_: web.Request) -> web.Response:
        await _count_waiting(bot)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    port, metrics_port = bot.settings.port, bot.settings.mullover_metrics_port
    metrics_routes = [web.get("/metrics", measurements)]
    async with AsyncExitStack() as stack:
        if deliveries is not None:
            routes = [web.get("/healthz", health), *deliveries, *(metrics_routes if metrics_port == port else ())]
            await stack.enter_async_context(_site(routes, port, "PORT"))
        if metrics_port is not None and metrics_port != port:
            try:
                await stack.enter_async_context(_site(metrics_routes, metrics_port, "MULLOVER_METRICS_PORT"))
            except MulloverError as error:  # as when two processes share a machine and its settings
                log.warning("This process serves no metrics. %s", error)
        yield


@asynccontextmanager
async def _site(routes: Sequence[web.RouteDef], port: int, setting: str) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=DRAIN_SECONDS + 3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, port=port, backlog=1024).start()
        except OSError as error:
            raise MulloverError(f"Port {port} cannot be opened ({error.strerror}). Set {setting} to another.") from None
        yield
    finally:
        await runner.cleanup()


async def _count_waiting(bot: Bot) -> int | None:
    """None if the database does not answer."""
    with suppress(StorageError, TimeoutError):
        metrics.WAITING.set(waiting := await asyncio.wait_for(bot.store.messages.waiting(), DATABASE_SECONDS))
        return waiting
    return None
