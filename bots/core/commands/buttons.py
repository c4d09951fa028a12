"""The buttons under a placeholder or an answer: Stop, Think harder, Try again and Full trace."""

import math
from collections.abc import Awaitable, Callable
from functools import partial

from agent.text.language import Phrase
from bots.core.commands.command import Action, Tap
from bots.core.delivery.presentation import trace_of
from bots.core.delivery.reply import Trace
from bots.core.jobs.limits import not_now
from bots.core.platform import STOP_ALL
from storage.documents import EVERYONE
from storage.messages import MessageKind, StoredMessage

GONE = Phrase("That answer is no longer stored.", "这条回答已不再保存。")
NOT_THE_ASKER = Phrase("Only the person who asked, or an admin, can do that.", "只有提问者或管理员可以这样做。")
TOO_LATE = Phrase("It has already finished.", "已经结束了。")
PAUSED = Phrase(
    "I may not send anything here for {seconds} s. Try again then.", "平台要求我暂停 {seconds} 秒，请稍后再试。"
)
ALREADY_RERUN = Phrase("I have already taken that up again; see below.", "已经重新作答过了，请看下方。")


def on_question(
    handler: Callable[[Tap, StoredMessage], Awaitable[str | Trace | None]], *, askers_only: bool = False
) -> Action:
    """An action whose number is that of a question in the same chat."""

    async def action(tap: Tap) -> str | Trace | None:
        message = await tap.bot.store.messages.get(tap.number)
        if (
            message is None
            or message.kind != MessageKind.QUESTION
            or message.incoming.is_empty
            or not tap.audience.may_see(message.incoming.place.chat_key)
        ):
            return GONE(tap.language)
        if askers_only and not tap.admin and message.incoming.sender.id != tap.press.sender.id:
            return NOT_THE_ASKER(tap.language)
        return await handler(tap, message)

    return action


async def stop(tap: Tap, message: StoredMessage) -> str | None:
    return None if await tap.bot.store.messages.stop(message) or message.stopped else TOO_LATE(tap.language)


async def stop_all(tap: Tap) -> str | None:
    """Whatever the presser may stop in the conversation. A press that is delivered late spares later questions."""
    messages, press = tap.bot.store.messages, tap.press
    waiting = await messages.open_questions(press.place.conversation)
    earlier = [question for question in waiting if question.incoming.sent_at * 1000 <= tap.number + 1]
    theirs = [question for question in earlier if tap.admin or question.incoming.sender.id == press.sender.id]
    for question in theirs:
        await messages.stop(question)
    return NOT_THE_ASKER(tap.language) if earlier and not theirs else None


async def trace(tap: Tap, message: StoredMessage) -> str | Trace:
    """Someone else's may hold more of the library than the chat has been shown."""
    if message.incoming.sender.id != tap.press.sender.id and not tap.audience.may_see(EVERYONE):
        return NOT_THE_ASKER(tap.language)
    if pause := await tap.bot.store.paces.paused_for(tap.press.place.chat_key):
        return PAUSED(tap.language, seconds=math.ceil(pause))
    return trace_of(message, message.outcome) if message.outcome and not message.outcome.erased else GONE(tap.language)


async def ask_again(tap: Tap, message: StoredMessage, *, harder: bool = False) -> str | None:
    bot, incoming = tap.bot, message.incoming
    if refusal := await not_now(bot, incoming.sender.id, tap.language):
        return refusal
    fields = {"key": f"rerun:{message.id}", "reruns": message.reruns or message.id, "harder": harder or message.harder}
    is_new = await tap.backlog.accept(incoming, MessageKind.QUESTION, message.language, **fields)
    return None if is_new else ALREADY_RERUN(tap.language)


ACTIONS = {
    "stop": on_question(stop, askers_only=True),
    STOP_ALL: stop_all,
    "harder": on_question(partial(ask_again, harder=True), askers_only=True),
    "again": on_question(ask_again, askers_only=True),
    "trace": on_question(trace),
}
