"""What someone said and what the bot answered, as the turns that a model reads."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agent.checks.finishing.message_links import without_links
from agent.types import Attachment, Turn, stamp
from bots.core.bot import Bot
from storage.messages import Conclusion
from storage.types import Incoming, Person


@dataclass(frozen=True, slots=True)
class Exchange:
    said: Incoming
    outcome: Conclusion | None = None
    in_channel: bool = False  # it stands above the thread, and is no part of it

    @property
    def answer(self) -> str:
        return self.outcome.solution.answer.text if self.outcome else ""

    @property
    def files(self) -> tuple[Attachment, ...]:
        return self.outcome.files if self.outcome else ()

    def turns(self, zone: tzinfo) -> list[Turn]:
        """With times as the asker's clock shows them."""
        said = self.said
        quotes = (f"[{quote.name}]\n{quote.text}" for quote in dated_quotes(said, zone))
        text = "\n\n".join(filter(None, (*quotes, said.text, *(f"[{upload.name}]" for upload in said.uploads))))
        # What someone means by "at 5" depends on where they are.
        asides = ("in the channel" * self.in_channel, said.sender.zone * (said.sender.zone != str(zone)))
        sent_at, aside = datetime.fromtimestamp(said.sent_at, zone), ", ".join(filter(None, asides))
        turns = [Turn("user", text, author_of(said), sent_at=sent_at, aside=aside, url=said.link)] if text else []
        if self.outcome and self.answer:
            turns.append(Turn("assistant", without_links(self.answer), results=self.outcome.solution.answer.results))
        return turns


def author_of(incoming: Incoming) -> str:
    return "" if incoming.place.private else incoming.sender.name or incoming.sender.id


def zone_of(bot: Bot, person: Person) -> tzinfo:
    with suppress(ZoneInfoNotFoundError, ValueError):
        if person.zone:
            return ZoneInfo(person.zone)
    return bot.settings.timezone


def dated_quotes(incoming: Incoming, zone: tzinfo) -> tuple[Attachment, ...]:
    """In a forward, "tomorrow" counts from the day on which it was written."""
    return tuple(
        replace(quote, name=f"{quote.name}, written {stamp(datetime.fromtimestamp(quote.written_at, zone))}")
        if quote.written_at
        else quote
        for quote in incoming.quotes
    )
