"""The Bot API client, and the one place where its errors become ours."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from telegram import Bot, User, error

from agent.system.proxy import proxy_for
from bots.core.delivery.outlet import BadSetting, MessageGone, PlatformError, RateLimited, ShutOut, Unreachable
from bots.telegram.transport import CALL_SECONDS, Transport

API_URL = "https://api.telegram.org"
UPDATE_KINDS = ("message", "edited_message", "callback_query", "my_chat_member")
BAD_TOKEN = "TELEGRAM_BOT_TOKEN is not a token that Telegram knows. Copy it again from @BotFather."

_TOKEN = re.compile(r"[\w:-]*[\w-]", re.ASCII)
_GONE = re.compile("message to edit not found|message can't be edited|message_id_invalid", re.IGNORECASE)

# At DEBUG this logger prints the token, the webhook's secret and every message.
logging.getLogger("telegram.Bot").setLevel(logging.INFO)
os.environ.setdefault("PTB_TIMEDELTA", "1")  # or each 429 brings a deprecation warning


class Rejected(PlatformError):
    """Something in the request itself is wrong."""


class NotModified(PlatformError):
    """The message already reads as the edit would have it."""


class BotApi(Bot):
    def __init__(self, token: str, url: str | None, proxy: str | None) -> None:
        if not _TOKEN.fullmatch(token):
            raise BadSetting(BAD_TOKEN)
        url = (url or API_URL).rstrip("/")
        proxy = proxy_for(url, proxy)
        # Polling has a pool of its own, so that it never waits behind sending.
        transports = Transport(token, proxy), Transport(token, proxy)
        super().__init__(token, f"{url}/bot", f"{url}/file/bot", *transports)

    async def identity(self) -> User:
        return self._bot_user or await self.get_me()

    async def call(self, method: str, **fields: Any) -> Any:
        """Returns plain JSON. The typed methods would spend most of their work parsing the message that comes back."""
        with translated_errors():
            return await self._post(method, fields)

    async def raw_updates(self, offset: int | None, wait: int) -> list[dict[str, Any]]:
        """Unlike `get_updates`, which loses the whole batch to one update that it cannot parse."""
        request = {"offset": offset, "timeout": wait, "allowed_updates": UPDATE_KINDS}
        updates: list[dict[str, Any]] = await self._post("getUpdates", request, read_timeout=wait + CALL_SECONDS)
        return updates

    async def aclose(self) -> None:
        for transport in self._request:
            await transport.shutdown()


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except error.TelegramError as failure:
        raise _translate(failure) from None


def _translate(failure: error.TelegramError) -> PlatformError:
    match failure:
        case error.RetryAfter():
            pause = failure.retry_after
            return RateLimited(pause.total_seconds() if isinstance(pause, timedelta) else pause)
        case error.InvalidToken():
            return BadSetting(BAD_TOKEN)
        case error.Conflict():
            return Unreachable(f"Something else takes this bot's messages: stop it, or give it its own bot. {failure}")
        case error.BadRequest() if "not modified" in failure.message:
            return NotModified(failure.message)
        case error.BadRequest() if _GONE.search(failure.message):
            return MessageGone("The message was deleted, or can no longer be edited.")
        case error.BadRequest():
            return Rejected(f"Telegram refused: {failure}")
        case error.Forbidden():
            return ShutOut(f"Telegram refused: {failure}. Unblock the bot, or add it to the group again.")
        case error.ChatMigrated():
            return PlatformError(f"The group has a new id. Allow telegram:{failure.new_chat_id}, and ask again.")
        case _:
            return Unreachable(f"Telegram could not be reached: {failure}")
