"""Telegram as a Platform."""

from collections.abc import Sequence

from aiohttp.web import RouteDef

from bots.core.platform import Diagnosis, Receiver
from bots.telegram.api import BotApi
from bots.telegram.diagnosis import diagnose
from bots.telegram.inbox import Inbox
from bots.telegram.intake import TelegramIntake
from bots.telegram.polling import NO_WEBHOOK, Polling
from bots.telegram.sending import TelegramOutlet
from bots.telegram.webhook import Webhook


class Telegram(TelegramOutlet):
    def __init__(
        self,
        token: str,
        *,
        api_url: str | None = None,
        proxy: str | None = None,
        webhook_url: str | None = None,
        webhook_secret: str | None = None,
    ) -> None:
        super().__init__(api := BotApi(token, api_url, proxy))
        self._inbox = inbox = Inbox(api)
        self._intake: TelegramIntake = Polling(api, inbox, removes_webhook=webhook_url == NO_WEBHOOK)
        if webhook_url and webhook_url != NO_WEBHOOK:
            self._intake = Webhook(api, inbox, webhook_url, webhook_secret)
        self._webhook_url = webhook_url
        self.single_listener = isinstance(self._intake, Polling)

    def routes(self, receiver: Receiver) -> Sequence[RouteDef]:
        return self._intake.routes(receiver)

    async def listen(self, receiver: Receiver) -> None:
        await self._intake.listen(receiver)

    def healthy(self) -> bool:
        return self._intake.healthy

    async def diagnose(self) -> Sequence[Diagnosis]:
        return await diagnose(self._api, self._webhook_url)

    async def aclose(self) -> None:
        await self._inbox.aclose()
        await self._api.aclose()
