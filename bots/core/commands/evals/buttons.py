"""The buttons that start, cancel and apply a run, and what all of /eval's buttons have in common."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from agent.errors import MulloverError
from agent.text.language import Phrase
from bots.core.commands.buttons import TOO_LATE
from bots.core.commands.command import ADMINS_ONLY, Action, ButtonCall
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


def on_run(handler: Callable[[ButtonCall, StoredRun], Awaitable[str | None]]) -> Action:
    """An admin's action, whose number is that of a run."""

    async def action(call: ButtonCall) -> str | None:
        if not call.admin:
            return ADMINS_ONLY(call.language, id=call.press.sender.id)
        if (run := await call.bot.store.runs.get(call.number)) and runs_for(call).may_mention(run):
            return await handler(call, run)
        return Wording(call.language).say(NO_SUCH_RUN, run=call.number)

    return action


def key_of(call: ButtonCall, purpose: str, *more: object) -> str:
    """Under which a press is stored. Only the first press with a key counts."""
    return ":".join(map(str, (purpose, call.press.place.chat_key, call.press.message_id, *more)))


async def as_message(call: ButtonCall, kind: MessageKind, text: str, **fields: object) -> str | None:
    """The press becomes a message from whoever pressed."""
    pressed = Incoming(call.press.place, call.press.message_id, call.press.sender, text, time.time())
    return None if await call.backlog.accept(pressed, kind, call.language, **fields) else DECIDED(call.language)


async def start(call: ButtonCall, run: StoredRun) -> str | None:
    """As a command that asks for the run again, and so needs no second offer."""
    return await _decide(call, MessageKind.COMMAND, f"/eval resume {run.id}", reruns=run.follower or 0)


async def decline(call: ButtonCall, run: StoredRun) -> str | None:
    notice = Reply(Wording(call.language).say(NOT_STARTED, run=run.id))
    return await _decide(call, MessageKind.NOTICE, "", notice=asdict(notice))


async def _decide(call: ButtonCall, kind: MessageKind, text: str, **fields: object) -> str | None:
    """Answer an offer in its own message. Its two buttons have one key."""
    return await as_message(call, kind, text, key=key_of(call, "offer"), posted=(call.press.message_id,), **fields)


async def cancel(call: ButtonCall, run: StoredRun) -> str | None:
    return None if await call.bot.store.runs.end(run, State.CANCELLED) else TOO_LATE(call.language)


async def apply(call: ButtonCall, run: StoredRun) -> None:
    """As a command, since finding the arm means reading every result."""
    await as_message(call, MessageKind.COMMAND, f"/eval apply {run.id}", key=key_of(call, "apply", call.press.handle))


async def undo(call: ButtonCall) -> str | None:
    if not call.admin:
        return ADMINS_ONLY(call.language, id=call.press.sender.id)
    try:
        with Wording(call.language).refusals():
            text = await default_for(call).undo(call.press.sender.id, only=call.number)
    except MulloverError as error:
        return str(error)
    await call.follow(Reply(text, language=call.language), in_place=True)
    return None


ACTIONS = {
    "eval_start": on_run(start),
    "eval_decline": on_run(decline),
    "eval_cancel": on_run(cancel),
    "eval_apply": on_run(apply),
    "eval_undo": undo,
}
