"""What a command and a button's action are. They are listed in `bots.core.commands`."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.text.language import Language, Phrase
from bots.core.bot import Bot
from bots.core.delivery.reply import Reply, Trace
from bots.core.delivery.response import Response
from bots.core.jobs.backlog import Backlog
from bots.core.platform import Press
from bots.service.audience import Audience
from storage.messages import StoredMessage
from storage.types import Incoming, Person, Place

ADMINS_ONLY = Phrase(
    "Only admins can do that. They are listed in MULLOVER_ADMINS; your id is {id}.",
    "只有管理员可以这样做。管理员名单在 MULLOVER_ADMINS 中；你的 ID 是 {id}。",
)
NOT_AN_ADMIN = Phrase("Only admins can do that.", "只有管理员可以这样做。")
ASK_PRIVATELY = Phrase(
    "The reply is for you alone, and I cannot reach you. Write to me in a private chat first.",
    "这条回复只给你本人看，但我联系不上你。请先私聊我。",
)


def privately(text: str, language: Language) -> Reply:
    """For what is about people, and is no business of the group's."""
    return Reply(text, language=language, in_public=ASK_PRIVATELY(language))


def refusal(text: str, language: Language) -> Reply:
    """One that names nobody, so the group may see it if its sender cannot be told alone."""
    return Reply(text, language=language, in_public=text)


def admins_only(sender: Person, language: Language) -> Reply:
    return Reply(ADMINS_ONLY(language, id=sender.id), language=language, in_public=NOT_AN_ADMIN(language))


@dataclass(frozen=True, slots=True)
class CommandCall:
    bot: Bot
    backlog: Backlog
    message: StoredMessage
    arguments: str
    audience: Audience
    response: Response

    @property
    def admin(self) -> bool:
        return self.audience.admin

    @property
    def language(self) -> Language:
        return self.message.language

    @property
    def place(self) -> Place:
        return self.message.incoming.place

    @property
    def sender(self) -> Person:
        return self.message.incoming.sender


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    arguments: str
    summary: Phrase
    # Returns the reply or its Markdown, or None after using the response itself. It runs as a job, so perhaps twice.
    run: Callable[[CommandCall], Awaitable[Reply | str | None]]
    admins_only: bool = False
    strangers_too: bool = False
    in_order: bool = False  # it changes the conversation, so it waits for the questions before it

    @property
    def synopsis(self) -> str:
        return f"/{self.name} {self.arguments}".strip()


@dataclass(frozen=True, slots=True)
class ButtonCall:
    """A press, from someone who may use the bot, on a button whose action is "verb:number"."""

    bot: Bot
    backlog: Backlog
    press: Press
    number: int
    audience: Audience
    language: Language

    @property
    def admin(self) -> bool:
        return self.audience.admin

    async def follow(self, reply: Reply, *, in_place: bool = False) -> None:
        """Reply for all to see: with a new message, or with new content for the one that held the button."""
        press = self.press
        key = f"{press.place.chat_key}:{press.message_id}:{press.sender.id}:{press.action}:{press.handle}"
        pressed = Incoming(press.place, press.message_id, Person(press.sender.id), "", time.time())
        await self.backlog.tell(pressed, self.language, reply, key=key, posted=(press.message_id,) if in_place else ())


# Runs before the press is acknowledged, so it is quick. Returns what the presser alone is shown.
Action = Callable[[ButtonCall], Awaitable[str | Trace | None]]
