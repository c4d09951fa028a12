"""What polling and the webhook share: keeping on through outages, and the command menu."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence

from aiohttp import web

from agent.text.language import Language
from bots.core.delivery.outlet import BadSetting, PlatformError, Unreachable
from bots.core.network import Backoff
from bots.core.platform import Receiver
from bots.telegram.api import BotApi, translated_errors
from bots.telegram.inbox import Inbox

log = logging.getLogger(__name__)

_MENU_LANGUAGES: dict[Language, str | None] = {"en": None, "zh": "zh"}  # English is for everyone else


class TelegramIntake(ABC):
    """A way in, which tells Telegram that an update arrived only once the core has stored it."""

    def __init__(self, api: BotApi, inbox: Inbox) -> None:
        self._api = api
        self._inbox = inbox
        self.healthy = True  # a process that does not listen has nothing to hear

    def routes(self, receiver: Receiver) -> Sequence[web.RouteDef]:
        return []

    async def listen(self, receiver: Receiver) -> None:
        self.healthy = False
        menu = asyncio.create_task(self._publish_menu(receiver))
        try:
            await self._keep_turning(receiver)
        finally:
            menu.cancel()

    @abstractmethod
    async def _turn(self, receiver: Receiver) -> None:
        """One exchange with Telegram, which sets `healthy` if it succeeds."""

    async def _keep_turning(self, receiver: Receiver) -> None:
        backoff = Backoff()
        while True:
            try:
                with translated_errors():
                    await self._turn(receiver)
                backoff = Backoff()
            except PlatformError as error:
                self.healthy = False
                if isinstance(error, BadSetting):
                    raise
                log.warning("Messages from Telegram are delayed. %s", error)
                await backoff.pause(error)

    async def _publish_menu(self, receiver: Receiver) -> None:
        backoff = Backoff()
        while True:
            try:
                with translated_errors():
                    for language, code in _MENU_LANGUAGES.items():
                        commands = [(name, purpose(language)) for name, purpose in receiver.menu]
                        await self._api.set_my_commands(commands, language_code=code)
                return
            except Unreachable as error:
                await backoff.pause(error)
            except PlatformError as error:
                log.warning("The command menu was not set. %s", error)
                return
