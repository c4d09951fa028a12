"""The webhook: Telegram posts each update to us, and again until it gets a 200."""

import asyncio
import hmac
import logging
import re
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

from aiohttp import web

from bots.core.delivery.outlet import BadSetting, PlatformError
from bots.core.platform import Receiver
from bots.telegram.api import UPDATE_KINDS, BotApi, Rejected, translated_errors
from bots.telegram.inbox import Inbox
from bots.telegram.intake import TelegramIntake

log = logging.getLogger(__name__)

PATH = "/telegram/webhook"
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
CHECK_SECONDS = 60.0
CONNECTIONS = 100  # the most that Telegram offers


class Webhook(TelegramIntake):
    def __init__(self, api: BotApi, inbox: Inbox, url: str, secret: str | None) -> None:
        super().__init__(api, inbox)
        self._url = url
        # Derived, so that every process of one bot agrees on it.
        self._secret = secret or hmac.digest(api.token.encode(), b"mullover webhook", "sha256").hex()
        if not re.fullmatch("[A-Za-z0-9_-]{1,256}", self._secret):
            raise BadSetting("TELEGRAM_WEBHOOK_SECRET must be 1 to 256 letters, digits, `_` or `-`.")

    def routes(self, receiver: Receiver) -> Sequence[web.RouteDef]:
        return [web.post(PATH, partial(self._handle, receiver))]

    async def _turn(self, receiver: Receiver) -> None:
        if not self.healthy or not await self._still_registered():
            await self._register()
        self.healthy = True
        await asyncio.sleep(CHECK_SECONDS)

    async def _register(self) -> None:
        try:
            with translated_errors():
                await self._api.set_webhook(
                    self._url, secret_token=self._secret, allowed_updates=UPDATE_KINDS, max_connections=CONNECTIONS
                )
        except Rejected as error:
            raise BadSetting(f"TELEGRAM_WEBHOOK_URL must be a public https URL that reaches {PATH}. {error}") from None

    async def _still_registered(self) -> bool:
        info = await self._api.get_webhook_info()
        if info.pending_update_count and info.last_error_message:
            # Only a warning: a load balancer that saw us unhealthy would keep Telegram away for good.
            log.warning("%d updates wait for the webhook: %s", info.pending_update_count, info.last_error_message)
        if info.url != self._url:
            log.warning(
                "Something else has %s, so it is set again. Give each installation its own bot.",
                f"moved the webhook to {urlsplit(info.url).hostname}" if info.url else "removed the webhook",
            )
        return info.url == self._url

    async def _handle(self, receiver: Receiver, request: web.Request) -> web.Response:
        given = request.headers.get(SECRET_HEADER, "")
        if not given.isascii() or not hmac.compare_digest(given, self._secret):
            raise web.HTTPForbidden
        try:
            update = await request.json()
        except ValueError:
            raise web.HTTPBadRequest from None
        try:
            left = await self._inbox.deliver(receiver, [update])
        except PlatformError:
            raise web.HTTPServiceUnavailable from None
        if left:
            raise web.HTTPServiceUnavailable
        return web.Response()
