"""Staying within earshot of Slack: one socket after another, and catching up wherever there was a gap."""

import asyncio
import logging

from bots.core.delivery.outlet import PlatformError, Unreachable
from bots.core.network import FIRST_PAUSE, Backoff
from bots.slack.api import WebApi
from bots.slack.errors import BadToken
from bots.slack.incoming.catching_up import CatchUp
from bots.slack.incoming.socket_mode import Dispatch, Link, Spawn, connect

logger = logging.getLogger(__name__)


class Listener:
    def __init__(self, api: WebApi, app_token: str | None, spawn: Spawn) -> None:
        """Without an app token Slack delivers by HTTP, and a route does the work."""
        self._api = api
        self._app_token = app_token
        self._spawn = spawn
        self._link: Link | None = None
        self._has_worked = False

    @property
    def hearing(self) -> bool:
        return self._link.is_open if self._link else self._has_worked

    async def listen(self, dispatch: Dispatch, catch_up: CatchUp) -> None:
        backoff = Backoff()
        try:
            while True:
                try:
                    await self._hear(dispatch, catch_up)
                    backoff = Backoff()
                    await asyncio.sleep(FIRST_PAUSE)
                except PlatformError as error:
                    # Once the settings have worked, any odd refusal is an outage, short of a revoked token.
                    if isinstance(error, BadToken) or not (self._has_worked or isinstance(error, Unreachable)):
                        raise
                    logger.warning("Waiting for Slack: %s", error)
                    await backoff.pause(error)
        finally:
            link, self._link, self._has_worked = self._link, None, False
            if link:
                await link.aclose()

    async def _hear(self, dispatch: Dispatch, catch_up: CatchUp) -> None:
        """Until the next connection is due. The last one goes on working until this one is up."""
        if not self.hearing:
            await catch_up.mark_gap()
        await self._api.identity()
        if self._app_token:
            socket = await connect(self._api, self._app_token)
            if self._link:
                self._spawn(self._link.part())
            self._link = Link(socket, dispatch, self._spawn)
        self._has_worked = True
        catch_up.start()
        await (self._link.ending if self._link else asyncio.Event()).wait()
