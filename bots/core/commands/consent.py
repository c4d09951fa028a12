"""The buttons that allow or decline one call of a tool that can change something."""

from dataclasses import replace
from functools import partial

from agent.text.language import Phrase
from bots.core.answering.consent import TICKETS, record_choice
from bots.core.answering.question import owner_of
from bots.core.commands.buttons import TOO_LATE, on_question
from bots.core.commands.command import Action, ButtonCall
from bots.core.delivery.reply import Trace
from storage.messages import StoredMessage

ONLY_THE_ASKER = Phrase("Only the person who asked can decide that.", "只有提问者可以决定。")


async def choose(call: ButtonCall, *, allowed: bool) -> str | Trace | None:
    question, ticket = divmod(call.number, TICKETS)

    async def record(call: ButtonCall, message: StoredMessage) -> str | None:
        asker = message.incoming.sender.id
        if call.press.sender.id != asker:
            return ONLY_THE_ASKER(call.language)
        if message.done or message.stopped or message.outcome:
            return TOO_LATE(call.language)
        await record_choice(call.bot.store.calls, owner_of(message.id), ticket, asker, allowed=allowed)
        return None

    return await on_question(record)(replace(call, number=question))


ACTIONS: dict[str, Action] = {"allow": partial(choose, allowed=True), "decline": partial(choose, allowed=False)}
