"""The eval run that a question follows, as its audience may see it: the scores, and as many items as fit."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from agent.evals.report import figures, scores
from agent.evals.summary import Mark, Summary
from agent.evals.types import Item, Result, Transcript
from agent.materials.links.finding import links_in, shown
from agent.text.tokens import tokens_in
from agent.types import Attachment
from bots.core.answering.history import History, is_in_thread
from bots.core.bot import Bot
from bots.core.delivery.status import aside
from bots.service.evals.results.visible_runs import VisibleRuns
from storage.evals.runs import StoredRun
from storage.messages import StoredMessage
from storage.store import Store

MOST_TOKENS = 8000
STAYS_FOR = 3  # questions, in an open chat
LONGEST_REPLY = 400  # characters, from its end


@dataclass(frozen=True, slots=True)
class ShownRun:
    id: int
    attachment: Attachment


async def run_followed(
    bot: Bot, message: StoredMessage, history: History, runs: VisibleRuns, room: int
) -> ShownRun | None:
    """The one whose message it replies to, or else the conversation's latest."""
    incoming, store, since = message.incoming, bot.store, history.began_at
    if not is_in_thread(bot, incoming) and len(history.exchanges) >= STAYS_FOR:
        since = max(since, history.exchanges[-STAYS_FOR].said.sent_at)
    commands = await store.messages.commands(incoming.place.conversation, since, message.reruns or message.id)
    anchors = [history.anchor.id] if history.anchor else []
    for number in (*commands, *anchors) if is_in_thread(bot, incoming) else (*anchors, *commands):
        if (run := await runs.of_message(number)) and run.round:
            text = await _described(store, run, runs, min(room, MOST_TOKENS))
            return ShownRun(run.id, Attachment(f"eval run {run.id}", text)) if text else None
    return None


async def _described(store: Store, run: StoredRun, runs: VisibleRuns, room: int) -> str:
    summary, withholding = await runs.summary(run), await runs.withholding(run)
    if not summary.done:
        return ""
    head = "\n".join(((await asyncio.to_thread(scores, summary, "en")).text, *_subscores(summary)))
    items, room = {item.id: item for item in summary.items}, room - tokens_in(head)
    missed, right = list[str](), list[str]()
    for page in run.pages():
        for result, transcript in await store.results.read_whole(run, page):
            if result.item_id in items and not withholding.hides(result.item_id):
                is_right = Mark.of(result) is Mark.RIGHT
                (right if is_right else missed).append(_line(items[result.item_id], result, transcript))
        if tokens_in("".join(missed)) > room:
            break
    lines = [line for line in (*missed, *right) if (room := room - tokens_in(line)) >= 0]
    title = f"{len(lines):,} of its {summary.done:,} results follow, those that were not right first."
    return _without_links("\n".join((head, title, *lines)))


def _subscores(summary: Summary) -> Iterator[str]:
    for arm in summary.arms:
        for by, parts in (("difficulty", arm.by_difficulty), ("category", arm.by_category)):
            marks = (f"{name} {part.correct} of {part.total}" for name, part in parts.items())
            yield from [aside(f"{figures.arm_name(arm)}, right by {by}: {'; '.join(marks)}", 1000)] if parts else ()


def _line(item: Item, result: Result, transcript: Transcript) -> str:
    grade, labels = result.verdict, ", ".join(filter(None, (item.id, item.difficulty, item.category)))
    mark = Mark.of(result) if grade else f"failed with {aside(result.error or '')}"
    cells = [f"Item {labels}", figures.arm_name(result.arm), mark, f"asked: {aside(item.to_question().with_options)}"]
    cells.append(f"expected: {aside(item.expected)}")
    if grade and not grade.correct:
        ending = aside(transcript.text[-LONGEST_REPLY:], LONGEST_REPLY)
        cells += (f"answered: {aside(grade.prediction or '')}", aside(grade.reason), f"its reply ended: {ending}")
    return " | ".join(cells)


def _without_links(text: str) -> str:
    """A link in a quote may be opened, as one that a person wrote. These may be a model's."""
    for link in sorted(links_in(text), key=len, reverse=True):
        text = text.replace(link, shown(link))
    return text
