"""Socket Mode. The SDK's client has a session of its own, knows no SOCKS proxy, and retries a bad token for ever."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from http import HTTPStatus

import aiohttp
from slack_bolt import BoltResponse

from bots.core.delivery.outlet import Unreachable
from bots.slack.api import Json, WebApi

logger = logging.getLogger(__name__)

Socket = aiohttp.ClientWebSocketResponse
Dispatch = Callable[[Json], Awaitable[BoltResponse]]
Spawn = Callable[[Coroutine[None, None, None]], asyncio.Task[None]]

HEARTBEAT = 10.0  # seconds of silence before a ping; the pong may take half as long again
PARTING = 3.0  # how long a socket that has been replaced stays open for acknowledgements


class SocketConnection:
    """One socket, whose envelopes are handled side by side until it closes."""

    def __init__(self, socket: Socket, dispatch: Dispatch, spawn: Spawn) -> None:
        self.ending = asyncio.Event()  # Slack has asked for a replacement, or the socket is gone
        self._socket = socket
        self._dispatch = dispatch
        self._spawn = spawn
        self._in_hand: set[asyncio.Task[None]] = set()
        self._reader = spawn(self._read())

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    async def part(self) -> None:
        if self._in_hand:
            await asyncio.wait(self._in_hand, timeout=PARTING)
        await self.aclose()

    async def aclose(self) -> None:
        self._reader.cancel()
        await asyncio.wait([self._reader])
        await self._socket.close()

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                if frame.type is aiohttp.WSMsgType.TEXT and frame.data:
                    self._take(frame.json())
            if not self.ending.is_set():
                logger.warning("The Slack socket dropped or went silent; reconnecting")
        finally:
            self.ending.set()

    def _take(self, envelope: Json) -> None:
        if envelope["type"] == "disconnect":
            self.ending.set()
        elif "envelope_id" in envelope:
            task = self._spawn(self._handle(envelope))
            self._in_hand.add(task)
            task.add_done_callback(self._in_hand.discard)

    async def _handle(self, envelope: Json) -> None:
        response = await self._dispatch(envelope["payload"])
        if response.status != HTTPStatus.OK:
            return  # unacknowledged, so Slack delivers it again
        acknowledgement = {"envelope_id": envelope["envelope_id"]}
        if response.body:
            acknowledgement["payload"] = {"text": response.body}
        with suppress(ConnectionError):  # likewise
            await self._socket.send_json(acknowledgement)


async def connect(api: WebApi, app_token: str) -> Socket:
    """A socket on which Slack has said hello."""
    url = await api.socket_url(app_token)
    async with api.calling():
        socket = await api.session.ws_connect(url, heartbeat=HEARTBEAT, timeout=aiohttp.ClientWSTimeout(ws_close=1))
        try:
            greeting = await socket.receive()
            if greeting.type is not aiohttp.WSMsgType.TEXT or greeting.json()["type"] != "hello":
                raise Unreachable("Slack did not greet the socket. Check that Socket Mode is on in the app's settings.")
        except BaseException:
            await socket.close()
            raise
    return socket
