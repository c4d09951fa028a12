"""The parts that every handler works with, and the one way to give the bot something to do."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from agent.language import Language
from bots.core.courier import Courier
from bots.core.engine import Engine
from bots.core.jobs import Job, Jobs
from bots.core.platform import Outlet
from bots.core.reply import Reply
from bots.settings import Settings
from storage.messages import IN_ORDER, Kind
from storage.store import Store
from storage.types import Incoming

TURNS = "turns"  # the queue of what must keep its order in a conversation
AT_ONCE = "commands"  # the queue of everything else


def job_for(message_id: int, kind: Kind, conversation: str) -> Job:
    key = f"{message_id:012}"
    return Job(TURNS, key, conversation) if kind in IN_ORDER else Job(AT_ONCE, key)


@dataclass(frozen=True)
class Bot:
    settings: Settings
    store: Store
    engine: Engine
    jobs: Jobs
    platforms: Mapping[str, Outlet[Any]]

    def courier(self, incoming: Incoming) -> Courier[Any]:
        platform = self.platforms[incoming.place.platform]
        return Courier(platform, incoming.place, self.store.paces, pacing=self.settings.mullover_pacing)

    async def accept(self, incoming: Incoming, kind: Kind, language: Language, **fields: object) -> bool:
        """Store a message and queue its job. False if it was already stored."""
        message_id = await self.store.messages.add(incoming, kind, language, **fields)
        if message_id is not None:
            await self.jobs.enqueue(job_for(message_id, kind, incoming.place.conversation))
        return message_id is not None

    async def tell(self, incoming: Incoming, language: Language, reply: Reply, **fields: object) -> None:
        """Answer a message with a fixed reply, keeping none of what it said."""
        await self.accept(incoming.without_content(), Kind.NOTICE, language, notice=asdict(reply), **fields)
