"""The one way to give the bot something to do: store a message, and queue its job."""

from dataclasses import asdict, dataclass

from agent.text.language import Language
from bots.core.delivery.reply import Reply
from bots.core.jobs.queue import Job, Jobs
from storage.messages import IN_ORDER, MessageKind, Messages
from storage.types import Incoming

TURNS = "turns"  # the queue of what must keep its order in a conversation
AT_ONCE = "commands"  # the queue of everything else


def job_for(message_id: int, kind: MessageKind, conversation: str) -> Job:
    key = f"{message_id:012}"
    return Job(TURNS, key, conversation) if kind in IN_ORDER else Job(AT_ONCE, key)


@dataclass(frozen=True)
class Backlog:
    messages: Messages
    jobs: Jobs

    async def accept(self, incoming: Incoming, kind: MessageKind, language: Language, **fields: object) -> bool:
        """False if the message was already stored."""
        message_id = await self.messages.add(incoming, kind, language, **fields)
        if message_id is not None:
            await self.jobs.enqueue(job_for(message_id, kind, incoming.place.conversation))
        return message_id is not None

    async def tell(self, incoming: Incoming, language: Language, reply: Reply, **fields: object) -> None:
        """Answer a message with a fixed reply, keeping none of what it said."""
        await self.accept(incoming.without_content(), MessageKind.NOTICE, language, notice=asdict(reply), **fields)
