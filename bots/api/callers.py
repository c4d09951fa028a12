"""Who is behind a key, and whether they may ask now. Each key counts as one person."""

import asyncio
import hashlib
import math
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from bots.api.refusals import Refusal
from bots.core.bot import Bot

PLATFORM = "api"
LARGE_BYTES = 1 << 20


def id_of(key: str) -> str:
    """What stands for a key in the log and in /usage."""
    return f"{PLATFORM}:{_digest(key)[:8]}"


class Caller:
    """Has slots of its own, so that a harness with a thousand questions holds up no other key, and no chat."""

    def __init__(self, bot: Bot, key: str) -> None:
        self.id = id_of(key)
        self._bot = bot
        self._slots = asyncio.Semaphore(bot.engine.slots())
        self._most_open = bot.engine.slots() + bot.settings.mullover_queue_limit
        self._open = 0
        self._unpacking = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for a slot. Raises Refusal."""
        if self._open >= self._most_open:
            raise Refusal(429, "rate_limit_exceeded", "Too many of this key's requests are waiting.", retry_after=10)
        self._open += 1
        try:
            await self._keep_to_rate()
            async with self._slots:
                yield
        finally:
            self._open -= 1

    def unpacking(self, size: int | None) -> AbstractAsyncContextManager[None]:
        """Large bodies and files take the cores that chat needs, so a key's go one at a time."""
        return self._unpacking if size is None or size >= LARGE_BYTES else nullcontext()

    async def _keep_to_rate(self) -> None:
        rate = self._bot.settings.mullover_user_rate
        if rate and await self._bot.store.paces.book(self.id, 60 / rate, rate, within=0) is None:
            message = f"The limit is {rate} questions a minute."
            raise Refusal(429, "rate_limit_exceeded", message, retry_after=math.ceil(60 / rate))


class Callers:
    def __init__(self, bot: Bot) -> None:
        # By digest, so that the time of a look-up says nothing about a key.
        self._by_digest = {_digest(key): Caller(bot, key) for key in bot.settings.api_keys}

    def find(self, authorization: str) -> Caller:
        scheme, _, key = authorization.partition(" ")
        if scheme.lower() == "bearer" and (caller := self._by_digest.get(_digest(key.strip()))):
            return caller
        raise Refusal(401, "invalid_api_key", "Send one of MULLOVER_API_KEYS, as `Authorization: Bearer KEY`.")


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
