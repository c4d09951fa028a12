"""The buttons that start, cancel and apply a run, and what all of /eval's buttons have in common."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from agent.errors import MulloverError
from agent.text.language import Phrase
from bots.core.commands.buttons import TOO_LATE
from bots.core.commands.command import ADMINS_ONLY, Action, Tap
from bots.core.commands.evals.services import default_for, runs_for
from bots.core.delivery.reply import Reply
from bots.service.evals.results.visible_runs import NO_SUCH_RUN
from bots.service.evals.wording import Wording
from storage.evals.runs import State, StoredRun
from storage.messages import MessageKind
from storage.types import Incoming

DECIDED = Phrase("That has already been decided.", "已经处理过了。")
NOT_STARTED = Phrase(
    "Run {run} was not started. {command} resume {run} offers it again.",
    "第 {run} 次评测没有开始。需要时可发送 {command} resume {run}。",
)


def on_run(handler: Callable[[Tap, StoredRun], Awaitable[str | None]]) -> Action:
    """An admin's action, whose number is that of a run."""

    async def action(tap: Tap) -> str | None:
        if not tap.admin:
            return ADMINS_ONLY(tap.language, id=tap.press.sender.id)
        if (run := await tap.bot.store.runs.get(tap.number)) and runs_for(tap).may_mention(run):
            return await handler(tap, run)
        return Wording(tap.language).say(NO_SUCH_RUN, run=tap.number)

    return action


def key_of(tap: Tap, purpose: str, *more: object) -> str:
    """Under which a press is stored. Only the first press with a key counts."""
    return ":".join(map(str, (purpose, tap.press.place.chat_key, tap.press.message_id, *more)))


async def as_message(tap: Tap, kind: MessageKind, text: str, **fields: object) -> str | None:
    """The press becomes a message from whoever pressed."""
    pressed = Incoming(tap.press.place, tap.press.message_id, tap.press.sender, text, time.time())
    return None if await tap.backlog.accept(pressed, kind, tap.language, **fields) else DECIDED(tap.language)


async def start(tap: Tap, run: StoredRun) -> str | None:
    """As a command that asks for the run again, and so needs no second offer."""
    return await _decide(tap, MessageKind.COMMAND, f"/eval resume {run.id}", reruns=run.follower or 0)


async def decline(tap: Tap, run: StoredRun) -> str | None:
    notice = Reply(Wording(tap.language).say(NOT_STARTED, run=run.id))
    return await _decide(tap, MessageKind.NOTICE, "", notice=asdict(notice))


async def _decide(tap: Tap, kind: MessageKind, text: str, **fields: object) -> str | None:
    """Answer an offer in its own message. Its two buttons have one key."""
    return await as_message(tap, kind, text, key=key_of(tap, "offer"), posted=(tap.press.message_id,), **fields)


async def cancel(tap: Tap, run: StoredRun) -> str | None:
    return None if await tap.bot.store.runs.end(run, State.CANCELLED) else TOO_LATE(tap.language)


async def apply(tap: Tap, run: StoredRun) -> None:
    """As a command, since finding the arm means reading every result."""
    await as_message(tap, MessageKind.COMMAND, f"/eval apply {run.id}", key=key_of(tap, "apply", tap.press.handle))


async def undo(tap: Tap) -> str | None:
    if not tap.admin:
        return ADMINS_ONLY(tap.language, id=tap.press.sender.id)
    try:
        with Wording(tap.language).refusals():
            text = await default_for(tap).undo(tap.press.sender.id, only=tap.number)
    except MulloverError as error:
        return str(error)
    await tap.follow(Reply(text, language=tap.language), in_place=True)
    return None


ACTIONS = {
    "eval_start": on_run(start),
    "eval_decline": on_run(decline),
    "eval_cancel": on_run(cancel),
    "eval_apply": on_run(apply),
    "eval_undo": undo,
}
