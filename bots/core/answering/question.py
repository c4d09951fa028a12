"""A question's job: placeholder, strategy, stored answer, delivery. Run again, it carries on from where it got to."""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agent.errors import MulloverError
from agent.materials.documents.printed.scans import watching_scans
from agent.models.throttle import urgent
from agent.types import Status
from bots.core.access import audience_for
from bots.core.answering.briefing import brief
from bots.core.answering.budgets import OverBudget, over_budget, within_budget
from bots.core.answering.consent import Consent
from bots.core.answering.instruction_offers import with_its_offer
from bots.core.answering.interruptions import Interruptions
from bots.core.answering.mode import mode_of
from bots.core.answering.voice_messages import transcribed
from bots.core.bot import Bot
from bots.core.delivery.handover import Handover
from bots.core.delivery.presentation import STOPPED, answered, explain, unanswered
from bots.core.delivery.progress import Progress
from bots.core.delivery.reply import Reply
from bots.core.delivery.response import Response
from bots.service import metrics
from bots.service.asking import Asker, ask, check
from bots.service.audience import TERMINAL
from bots.service.replay import Replay
from bots.service.window_shares import WITH_TOOLS
from storage.messages import Conclusion, StoredMessage
from storage.messages import messages as messages_table

log = logging.getLogger(__name__)


def owner_of(message_id: int) -> str:
    return f"question:{message_id}"


async def answer(bot: Bot, message: StoredMessage, response: Response, interruptions: Interruptions) -> None:
    if message.incoming.is_empty and not message.posted:  # it was deleted while it waited
        return
    urgent.set(True)
    owner = owner_of(message.id)
    # Calls begin only once the placeholder is stored, so a question that came without one has made none.
    paid_for = (await bot.store.calls.results([owner]))[owner] if message.posted else {}
    begun = paid_for or message.outcome or message.stopped
    if not begun and (refusal := await over_budget(bot, message.incoming.sender.id, message.language)):
        _count(message, "refused")
        await response.show(unanswered(message, refusal))
        return

    progress = Progress(response, message, bot.engine.line.next_place(message.incoming.sender.id))
    await response.open(progress.placeholder)
    async with progress.busy():
        async with progress.showing():
            reply = await _settle(bot, message, paid_for, progress, interruptions)
        await Handover(bot.store, response).run(reply)
    metrics.ANSWER_SECONDS.observe(time.time() - message.received_at)


async def _settle(
    bot: Bot, message: StoredMessage, paid_for: Mapping[str, Any], progress: Progress, interruptions: Interruptions
) -> Reply:
    """Solve the question as it stands, and begin again whenever it is added to or edited."""
    messages, asker = bot.store.messages, message.incoming.sender.id
    latest: StoredMessage | None = message
    while latest and not latest.stopped:
        if latest.outcome:
            return answered(latest, latest.outcome)
        if hold := latest.seconds_held:
            await asyncio.sleep(hold)
        else:
            outcome = None
            try:
                # The slot is held only here, and never while a message waits to be posted.
                async with (
                    interruptions.watching(latest),
                    bot.engine.line.slot(asker, progress.waiting, movable=True),
                    within_budget(bot, asker, owner_of(message.id), latest.language, begun=bool(paid_for)),
                ):
                    latest = await transcribed(bot, latest)
                    outcome = await _solve(bot, latest, paid_for, progress)
            except OverBudget as refusal:  # it was spent during the wait
                _count(latest, "refused")
                return unanswered(latest, str(refusal))
            except MulloverError as error:
                log.warning("No answer: %s", error)
                _count(latest, "failed")
                return unanswered(latest, explain(error, latest.language))
            if outcome and await messages.conclude(latest, outcome):
                _count(latest, outcome.solution.answer.status)
                return answered(latest, outcome)
        progress.drafted("")
        latest = await messages.get(message.id)
    _count(message, "stopped")
    return unanswered(message, STOPPED(message.language))


async def _solve(bot: Bot, message: StoredMessage, paid_for: Mapping[str, Any], progress: Progress) -> Conclusion:
    mode = await mode_of(bot, message.incoming.place)
    strategy = WITH_TOOLS if message.harder or message.incoming.is_check else mode.strategy
    files = bot.store.files.held_by(messages_table, message.id)
    bot.engine.require_prices(mode.model)
    model = await bot.engine.models.described(mode.model)
    audience = await audience_for(bot, message.incoming)
    with watching_scans(progress.scanned):
        briefing = await brief(bot, message, replace(mode, strategy=strategy), model, files, audience)

    incoming = message.incoming
    can_press = incoming.place.chat_key != TERMINAL and not incoming.sender.anonymous
    consent = Consent(bot.store.calls, owner_of(message.id), message, progress, bot.platforms[incoming.place.platform])
    asker = Asker(
        person=incoming.sender.id,
        audience=audience,
        confirm=consent if can_press else None,
        model=mode.model,
        files=files,
        replay=Replay(bot.store.calls, owner_of(message.id), paid_for, incoming.sender.id),
    )
    if briefing.checking:
        solution = await check(bot.engine, asker, briefing.checking, briefing.question, progress)
    else:
        solution = await ask(bot.engine, asker, briefing.question, strategy, progress, harder=message.harder)
    if briefing.blind and solution.answer.status.strength > Status.UNCHECKED.strength:
        # Whatever the checks agreed on, it was not what the files say.
        solution = replace(solution, answer=replace(solution.answer, status=Status.UNCHECKED, agreement=None))
    kept, notes = briefing.files + solution.linked, briefing.notes + solution.notes
    answer = with_its_offer(solution.answer) if briefing.question.may_offer else solution.answer
    solution = replace(solution, answer=answer, linked=(), notes=())
    return Conclusion(
        solution, strategy, model.name, kept, notes, briefing.alone, read_from=briefing.read_from, run=briefing.run
    )


def _count(message: StoredMessage, outcome: str) -> None:
    log.info("Ended as %s after %.1f s.", outcome, time.time() - message.received_at)
    metrics.QUESTIONS.labels(message.incoming.place.platform, outcome).inc()
