"""Staying connected to Slack: one socket after another, and catching up wherever there was a gap."""

import asyncio
import logging

from bots.core.delivery.outlet import PlatformError, Unreachable
from bots.core.network import FIRST_PAUSE, Backoff
from bots.slack.api import WebApi
from bots.slack.errors import BadToken
from bots.slack.incoming.catching_up import CatchUp
from bots.slack.incoming.socket_mode import Dispatch, SocketConnection, Spawn, connect

logger = logging.getLogger(__name__)


class Listener:
    def __init__(self, api: WebApi, app_token: str | None, spawn: Spawn) -> None:
        """Without an app token Slack delivers by HTTP, and a route does the work."""
        self._api = api
        self._app_token = app_token
        self._spawn = spawn
        self._connection: SocketConnection | None = None
        self._has_worked = False

    @property
    def is_connected(self) -> bool:
        return self._connection.is_open if self._connection else self._has_worked

    async def listen(self, dispatch: Dispatch, catch_up: CatchUp) -> None:
        backoff = Backoff()
        try:
            while True:
                try:
                    await self._connect(dispatch, catch_up)
                    backoff = Backoff()
                    await asyncio.sleep(FIRST_PAUSE)
                except PlatformError as error:
                    # Once the settings have worked, any odd refusal is an outage, short of a revoked token.
                    if isinstance(error, BadToken) or not (self._has_worked or isinstance(error, Unreachable)):
                        raise
                    logger.warning("Waiting for Slack: %s", error)
                    await backoff.pause(error)
        finally:
            connection, self._connection, self._has_worked = self._connection, None, False
            if connection:
                await connection.aclose()

    async def _connect(self, dispatch: Dispatch, catch_up: CatchUp) -> None:
        """Until the next connection is due. The last one goes on working until this one is up."""
        if not self.is_connected:
            await catch_up.mark_gap()
        await self._api.identity()
        if self._app_token:
            socket = await connect(self._api, self._app_token)
            if self._connection:
                self._spawn(self._connection.part())
            self._connection = SocketConnection(socket, dispatch, self._spawn)
        self._has_worked = True
        catch_up.start()
        await (self._connection.ending if self._connection else asyncio.Event()).wait()
