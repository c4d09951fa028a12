"""Telegram as a Platform."""

from collections.abc import Sequence

from aiohttp.web import RouteDef

from bots.core.delivery.outlet import Call, Pace
from bots.core.delivery.reply import File, Reply
from bots.core.platform import Diagnosis, Receiver
from bots.telegram import sending
from bots.telegram.api import BotApi
from bots.telegram.diagnosis import diagnose
from bots.telegram.inbox import Inbox
from bots.telegram.intake import TelegramIntake
from bots.telegram.polling import NO_WEBHOOK, Polling
from bots.telegram.render import TelegramPage, render
from bots.telegram.webhook import Webhook
from storage.types import Incoming, Person, Place, Upload

WHOLE_BOT = Pace("telegram:all", interval=1 / 25, burst=5)  # 30 in any second


class Telegram:
    name = "telegram"
    has_threads = False
    progress_interval = 5.0
    draft_interval = 1.2

    def __init__(
        self,
        token: str,
        *,
        api_url: str | None = None,
        proxy: str | None = None,
        webhook_url: str | None = None,
        webhook_secret: str | None = None,
    ) -> None:
        self._api = api = BotApi(token, api_url, proxy)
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

    def render(self, reply: Reply) -> Sequence[TelegramPage]:
        return render(reply)

    def paces(self, place: Place, call: Call) -> Sequence[Pace]:
        if place.private:
            return Pace(place.chat_key, interval=1.0, burst=3), WHOLE_BOT
        return Pace(place.chat_key, interval=3.75, burst=4), WHOLE_BOT  # 20 in any minute, over all of its topics

    async def post(self, place: Place, page: TelegramPage, reply_to: str | None = None) -> str:
        return await sending.post(self._api, place, page, reply_to)

    async def edit(self, place: Place, message_id: str, page: TelegramPage) -> None:
        await sending.edit(self._api, place, message_id, page)

    async def delete(self, place: Place, message_id: str) -> None:
        await sending.delete(self._api, place, message_id)

    async def notify(self, question: Incoming, text: str) -> None:
        await sending.notify(self._api, question, text)

    async def whisper(self, request: Incoming, page: TelegramPage) -> None:
        await sending.whisper(self._api, request, page)

    async def upload(self, place: Place, files: Sequence[File]) -> None:
        for file in files:
            await sending.upload(self._api, place, file)

    async def download(self, upload: Upload, limit: int) -> bytes:
        return await sending.download(self._api, upload, limit)

    async def thread(self, message: Incoming) -> Sequence[Incoming]:
        return ()  # a bot cannot read a chat's history

    async def recent(self, message: Incoming) -> Sequence[Incoming]:
        return ()

    async def identify(self, person: Person) -> Person:
        return person  # an update says all that Telegram will

    async def set_activity(self, question: Incoming, *, busy: bool) -> None:
        """Nothing: "typing…" cannot be cleared, so it would outlast an answer that arrives as an edit."""

    async def diagnose(self) -> Sequence[Diagnosis]:
        return await diagnose(self._api, self._webhook_url)

    async def aclose(self) -> None:
        await self._inbox.aclose()
        await self._api.aclose()
