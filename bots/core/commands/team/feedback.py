"""👍 and 👎, and the right answer that a 👎 asks for."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from agent.errors import MulloverError
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.types import Attachment
from bots.core.answering.exchanges import Exchange, zone_of
from bots.core.answering.history import history_before
from bots.core.answering.view import framed, newest
from bots.core.bot import Bot
from bots.core.commands.buttons import GONE, on_question
from bots.core.commands.command import ButtonCall
from bots.core.delivery.reply import Button, Reply
from bots.core.jobs.backlog import Backlog
from bots.core.jobs.limits import not_now
from bots.service.evals.running.item_files import content_of
from bots.service.window_shares import WindowShares
from storage.evals.candidates import Candidate, Stage
from storage.evals.candidates import candidates as candidates_table
from storage.messages import MessageKind, StoredMessage
from storage.types import Incoming

CORRECTION_SECONDS = 600
# Only such a question is given its date, since a date's figures would send any other to the check by code.
DEPENDS_ON_THE_DAY = re.compile(
    r"\b(?:to(?:day|morrow|night)|yesterday|now|ago|how (?:old|long)|until|since"
    r"|(?:this|next|last) (?:week|month|year|\w+day))\b"
    r"|[今明昨去][天年]|现在|[这本上下]个?(?:周|月|星期)|[天周月年][前后]|几岁|还有",
    re.IGNORECASE,
)

THANKS = Phrase("Thanks!", "谢谢！")
PROPOSED = Phrase("Thanks! An admin can add it to the team's benchmark.", "谢谢！管理员可以把它加入团队题库。")
WHAT_IS_RIGHT = Phrase(
    "Sorry about that, {name}. What is the right answer? Reply to this with just the answer.",
    "抱歉，{name}。正确答案是什么？请直接回复这条消息，只写答案。",
)
NOTED = Phrase("Noted, the right answer is: {answer}", "已记下，正确答案是：{answer}")
MAY_I_SHARE = Phrase(
    "May this question, with its files and the conversation that led to it, join the team's benchmark? "
    "Only admins would see it.",
    "可以把这个问题连同附件和之前的对话加入团队题库吗？只有管理员能看到这些内容。",
)
NOT_KEPT = Phrase("All right, it will not join the team's benchmark.", "好的，不会加入团队题库。")
STAYS_HERE = Phrase(
    "Thanks! This rests on this chat's own documents or data, so it stays out of the team's benchmark.",
    "谢谢！这段对话用到了本聊天专属的文档或数据，因此不会加入团队题库。",
)
TAKEN_AS_QUESTION = Phrase("Taking that as a question.", "改为按提问处理。")
NOT_YOURS = Phrase("That was meant for someone else, or is already settled.", "这不是问你的，或者已经处理过了。")
SKIP = Phrase("Skip", "跳过")
SHARE = Phrase("Share it", "可以")
KEEP_PRIVATE = Phrase("Keep it private", "不公开")
WAS_A_QUESTION = Phrase("That was a question", "这其实是提问")
CONTEXT = Phrase("Earlier in the conversation:", "之前的对话：")
ASKED_ON = Phrase("(Asked on {day:%Y-%m-%d}.)", "（提问日期：{day:%Y-%m-%d}）")


async def right(call: ButtonCall, message: StoredMessage) -> str | None:
    if message.outcome is None or message.outcome.erased:
        return GONE(call.language)
    answer = message.outcome.solution.answer
    await _withdraw(call, message)
    if await _is_confined(call.bot, message):
        return STAYS_HERE(call.language)
    if not answer.checkable or await call.bot.store.candidates.of_message(message.id):
        return THANKS(call.language)
    stage = Stage.NEEDS_CONSENT if message.incoming.place.private else Stage.PROPOSED
    candidate = await _nominate(call, message, stage, answer.short or answer.text)
    if stage == Stage.PROPOSED:
        return PROPOSED(call.language)
    text = f"{THANKS(call.language)} {MAY_I_SHARE(call.language)}"
    await call.follow(Reply(text, buttons=_consent_buttons(candidate, call.language)))
    return None


async def wrong(call: ButtonCall, message: StoredMessage) -> str | None:
    if await _is_confined(call.bot, message):
        return STAYS_HERE(call.language)
    await _withdraw(call, message)
    candidate = await _nominate(call, message, Stage.NEEDS_ANSWER, None)
    text = WHAT_IS_RIGHT(call.language, name=literal(call.press.sender.name or call.press.sender.id))
    await call.follow(Reply(text, buttons=(Button(SKIP(call.language), f"keep:{candidate.id}"),)))
    return None


async def take_correction(bot: Bot, backlog: Backlog, incoming: Incoming, language: Language) -> bool:
    """If the sender was just asked for a right answer, take this message as it."""
    candidates, place = bot.store.candidates, incoming.place
    candidate = await candidates.awaiting_answer(
        incoming.sender.id, (place.conversation, place.chat_key), time.time() - CORRECTION_SECONDS
    )
    if candidate is None:
        return False
    await candidates.update(
        candidate.id, answer=incoming.text, stage=Stage.NEEDS_CONSENT if place.private else Stage.PROPOSED
    )
    text = (
        f"{NOTED(language, answer=literal(incoming.text))}\n\n{(MAY_I_SHARE if place.private else PROPOSED)(language)}"
    )
    consent = _consent_buttons(candidate, language) if place.private else ()
    await backlog.tell(
        incoming, language, Reply(text, buttons=(*consent, Button(WAS_A_QUESTION(language), f"ask:{candidate.id}")))
    )
    return True


async def share(call: ButtonCall) -> str | None:
    candidate = await _own(call)
    if candidate is None or candidate.stage != Stage.NEEDS_CONSENT:
        return NOT_YOURS(call.language)
    await call.bot.store.candidates.update(candidate.id, stage=Stage.PROPOSED)
    await call.follow(Reply(PROPOSED(call.language)), in_place=True)
    return None


async def keep(call: ButtonCall) -> str | None:
    if (candidate := await _own(call)) is None:
        return NOT_YOURS(call.language)
    await call.bot.store.candidates.remove(candidate.id)
    await call.follow(Reply(NOT_KEPT(call.language)), in_place=True)
    return None


async def ask_instead(call: ButtonCall) -> str | None:
    """The message that was taken as a correction was a new question."""
    bot, press, candidate = call.bot, call.press, await _own(call)
    if candidate is None or candidate.answer is None:
        return NOT_YOURS(call.language)
    if refusal := await not_now(bot, press.sender.id, call.language):
        return refusal
    question = Incoming(press.place, press.message_id, press.sender, candidate.answer, time.time())
    await call.backlog.accept(question, MessageKind.QUESTION, call.language)
    await bot.store.candidates.remove(candidate.id)
    await call.follow(Reply(TAKEN_AS_QUESTION(call.language)), in_place=True)
    return None


def _consent_buttons(candidate: Candidate, language: Language) -> tuple[Button, ...]:
    return Button(SHARE(language), f"share:{candidate.id}"), Button(KEEP_PRIVATE(language), f"keep:{candidate.id}")


def _is_open_to(call: ButtonCall, candidate: Candidate) -> bool:
    return candidate.person == call.press.sender.id and candidate.stage not in (Stage.ACCEPTED, Stage.DROPPED)


async def _own(call: ButtonCall) -> Candidate | None:
    candidate = await call.bot.store.candidates.get(call.number)
    return candidate if candidate and _is_open_to(call, candidate) else None


async def _withdraw(call: ButtonCall, message: StoredMessage) -> None:
    """A person's latest word on an answer replaces their earlier one."""
    for candidate in await call.bot.store.candidates.of_message(message.id):
        if _is_open_to(call, candidate):
            await call.bot.store.candidates.remove(candidate.id)


async def _is_confined(bot: Bot, message: StoredMessage) -> bool:
    """A candidate holds the conversation, and is seen in other chats."""
    history = await history_before(bot, message, WindowShares(bot.engine.models.spec().window).history)
    outcomes = (each.outcome for each in (*history.exchanges, history.replied_to, message) if each)
    return any(outcome.solution.confined for outcome in outcomes if outcome)


async def _nominate(call: ButtonCall, message: StoredMessage, stage: Stage, answer: str | None) -> Candidate:
    """Write the question out with its context, so that it can be asked alone."""
    bot, incoming, language = call.bot, message.incoming, message.language
    window = WindowShares((await bot.engine.models.described()).window)
    history, zone = await history_before(bot, message, window.history), zone_of(bot, incoming.sender)
    view = framed(newest(history.exchanges, zone, window.history), history, zone, window.history // 4)
    files = [*view.files(window.attachments), *(message.outcome.files if message.outcome else ())]
    parts = [f"[{file.name}]\n{file.text}" for file in files if not file.id]  # from before files were stored
    if view.turns:
        parts.append(
            "\n".join([CONTEXT(language), *(f"{turn.author or turn.role}: {turn.text}" for turn in view.turns)])
        )
    parts += [turn.text for turn in Exchange(incoming).turns(zone)]
    if DEPENDS_ON_THE_DAY.search(incoming.text):
        parts.append(ASKED_ON(language, day=datetime.fromtimestamp(incoming.sent_at, zone)))
    contents = await _contents(bot, files)
    candidate = await bot.store.candidates.add(
        message_id=message.id,
        person=call.press.sender.id,
        conversation=incoming.place.conversation,
        stage=stage,
        question="\n\n".join(parts),
        answer=answer,
        corrected=answer is None,
        authors=tuple(
            {incoming.sender.id, *(each.said.sender.id for each in view.exchanges if not each.said.sender.bot)}
        ),
        files=tuple(contents),
    )
    for content in contents.values():
        await bot.store.files.held_by(candidates_table, candidate.id).keep(content)
    return candidate


async def _contents(bot: Bot, files: Sequence[Attachment]) -> dict[Attachment, bytes]:
    """By bare handle, of those that are still stored."""
    contents = {}
    for file in files:
        with suppress(MulloverError):
            if file.id:
                contents[Attachment(file.name, id=file.id)] = await content_of(bot.store, file)
    return contents


ACTIONS = {"right": on_question(right), "wrong": on_question(wrong), "share": share, "keep": keep, "ask": ask_instead}
