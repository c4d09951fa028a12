"""What the buttons of /eval have in common."""

from collections.abc import Awaitable, Callable

from agent.text.language import Phrase
from bots.core.commands.command import ADMINS_ONLY, Action, Tap
from bots.core.commands.evals.batches import lab_of
from bots.service.evals.baselines import NO_SUCH_RUN
from bots.service.evals.lab import Lab
from bots.service.evals.voice import Voice
from storage.evals.runs import StoredRun

DECIDED = Phrase("That has already been decided.", "已经处理过了。")


def lab_for(tap: Tap) -> Lab:
    return lab_of(tap.bot, Voice(tap.language, audience=tap.audience))


def on_run(handler: Callable[[Tap, StoredRun], Awaitable[str | None]]) -> Action:
    """An admin's action, whose number is that of a run."""

    async def action(tap: Tap) -> str | None:
        if not tap.admin:
            return ADMINS_ONLY(tap.language, id=tap.press.sender.id)
        run, voice = await tap.bot.store.runs.get(tap.number), lab_for(tap).voice
        return await handler(tap, run) if run and voice.may_mention(run) else voice.say(NO_SUCH_RUN, run=tap.number)

    return action
