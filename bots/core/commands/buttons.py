"""The buttons under a placeholder or an answer: Stop, Think harder, Try again and Full trace."""

import math
from collections.abc import Awaitable, Callable
from functools import partial

from agent.text.language import Phrase
from bots.core.commands.command import Action, ButtonCall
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
    handler: Callable[[ButtonCall, StoredMessage], Awaitable[str | Trace | None]], *, askers_only: bool = False
) -> Action:
    """An action whose number is that of a question in the same chat."""

    async def action(call: ButtonCall) -> str | Trace | None:
        message = await call.bot.store.messages.get(call.number)
        if (
            message is None
            or message.kind != MessageKind.QUESTION
            or message.incoming.is_empty
            or not call.audience.may_see(message.incoming.place.chat_key)
        ):
            return GONE(call.language)
        if askers_only and not call.admin and message.incoming.sender.id != call.press.sender.id:
            return NOT_THE_ASKER(call.language)
        return await handler(call, message)

    return action


async def stop(call: ButtonCall, message: StoredMessage) -> str | None:
    return None if await call.bot.store.messages.stop(message) or message.stopped else TOO_LATE(call.language)


async def stop_all(call: ButtonCall) -> str | None:
    """Whatever the presser may stop in the conversation. A press that is delivered late spares later questions."""
    messages, press = call.bot.store.messages, call.press
    waiting = await messages.open_questions(press.place.conversation)
    earlier = [question for question in waiting if question.incoming.sent_at * 1000 <= call.number + 1]
    theirs = [question for question in earlier if call.admin or question.incoming.sender.id == press.sender.id]
    for question in theirs:
        await messages.stop(question)
    return NOT_THE_ASKER(call.language) if earlier and not theirs else None


async def trace(call: ButtonCall, message: StoredMessage) -> str | Trace:
    """Someone else's may hold more of the library than the chat has been shown."""
    if message.incoming.sender.id != call.press.sender.id and not call.audience.may_see(EVERYONE):
        return NOT_THE_ASKER(call.language)
    if pause := await call.bot.store.paces.paused_for(call.press.place.chat_key):
        return PAUSED(call.language, seconds=math.ceil(pause))
    return trace_of(message, message.outcome) if message.outcome and not message.outcome.erased else GONE(call.language)


async def ask_again(call: ButtonCall, message: StoredMessage, *, harder: bool = False) -> str | None:
    bot, incoming = call.bot, message.incoming
    if refusal := await not_now(bot, incoming.sender.id, call.language):
        return refusal
    fields = {"key": f"rerun:{message.id}", "reruns": message.reruns or message.id, "harder": harder or message.harder}
    is_new = await call.backlog.accept(incoming, MessageKind.QUESTION, message.language, **fields)
    return None if is_new else ALREADY_RERUN(call.language)


ACTIONS = {
    "stop": on_question(stop, askers_only=True),
    STOP_ALL: stop_all,
    "harder": on_question(partial(ask_again, harder=True), askers_only=True),
    "again": on_question(ask_again, askers_only=True),
    "trace": on_question(trace),
}
