"""Long polling. python-telegram-bot's own loop confirms updates before they are handled, so a crash would lose them."""

from urllib.parse import urlsplit

from bots.core.delivery.outlet import Unreachable
from bots.core.platform import Receiver
from bots.telegram.api import BotApi
from bots.telegram.inbox import Inbox
from bots.telegram.intake import TelegramIntake

POLL_SECONDS = 10  # short, since a connection that went silent is noticed only when its poll is overdue
NO_WEBHOOK = "none"  # as TELEGRAM_WEBHOOK_URL


def left_alone(webhook_url: str) -> str:
    # The rest of the URL is not shown: other programs put the token in it.
    return (
        f"Telegram sends this bot's messages to a webhook at {urlsplit(webhook_url).hostname}, which is left alone. "
        f"Give each installation its own bot. If that one is gone, set TELEGRAM_WEBHOOK_URL={NO_WEBHOOK} to remove it."
    )


class Polling(TelegramIntake):
    def __init__(self, api: BotApi, inbox: Inbox, *, removes_webhook: bool = False) -> None:
        super().__init__(api, inbox)
        self._removes_webhook = removes_webhook
        self._offset: int | None = None  # asking from here confirms every update before it
        self._stored: set[int] = set()  # yet unconfirmed, behind one that was not stored; a press must not count twice

    async def _turn(self, receiver: Receiver) -> None:
        if not self.healthy and (webhook_url := (await self._api.get_webhook_info()).url):
            if not self._removes_webhook:
                raise Unreachable(left_alone(webhook_url))
            await self._api.delete_webhook()  # while one is set, polling gets 409
        # After trouble, ask for an answer at once, so as to know that it is over.
        updates = await self._api.raw_updates(self._offset, wait=POLL_SECONDS if self.healthy else 0)
        self.healthy = True
        ids = {update["update_id"] for update in updates}
        left = await self._inbox.deliver(receiver, [each for each in updates if each["update_id"] not in self._stored])
        self._stored = ids - left
        if left:
            self._offset = min(left)
            raise Unreachable("Some could not be stored, and will be fetched again.")
        # An offset is not kept through idleness: after a quiet week, Telegram numbers updates afresh.
        self._offset = max(ids) + 1 if ids else None
