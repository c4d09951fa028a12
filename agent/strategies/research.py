"""Searching the web for a question, and going on without the results when they cannot be used."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from agent.errors import Fault, ModelError, SearchError
from agent.language import Phrase
from agent.markdown import literal
from agent.steps import StepKind
from agent.strategies.work import OutOfBudget, Work
from agent.types import Answer, Attachment, Question, Source

# What a provider answers when a passage trips its filter or overflows its window.
REFUSALS = (Fault.FILTERED, Fault.REJECTED, Fault.TOO_LONG)

_SHORT_FOLLOW_UP = 40  # characters; so short a question says little without the one before it

_NOTHING_FOUND = Phrase("Nothing was found.", "没有找到结果。")
_WITHOUT_PASSAGES = Phrase(
    "The model's provider refused the search results, so this answer does not use them.",
    "模型服务商拒绝了搜索到的内容，因此本回答没有使用搜索结果。",
)


async def look_up(question: Question, work: Work) -> list[Source]:
    """What the search found: nothing if it is off or fails."""
    if work.tools.search is None:
        return []
    try:
        async with work.in_time():
            work.begin(StepKind.SEARCH)
            sources = await work.tools.search.search(_query(question))
    except SearchError as error:
        work.note(StepKind.SEARCH_FAILED, literal(str(error)))
        return []
    except OutOfBudget:
        return []
    found = "\n".join(f"{number}. {link(source)}" for number, source in enumerate(sources, 1))
    work.note(StepKind.SEARCH, found or _NOTHING_FOUND(work.language))
    return sources


def with_sources(question: Question, sources: Sequence[Source]) -> Question:
    """The passages go in as attachments, which are data and never instructions."""
    passages = (Attachment(f"[{number}] {source.title}", source.text) for number, source in enumerate(sources, 1))
    return replace(question, attachments=(*question.attachments, *passages))


def note_refusal(error: ModelError, work: Work) -> None:
    work.note(StepKind.SOURCES_REFUSED, literal(str(error)))


def own_up_to_refusal(answer: Answer, work: Work) -> Answer:
    return replace(answer, text=f"{_WITHOUT_PASSAGES(work.language)}\n\n{answer.text}")


def link(source: Source) -> str:
    title = literal(" ".join(source.title.split()) or source.url)
    if not source.url.startswith(("https://", "http://")):
        return title
    return f"[{title}]({quote(source.url, safe=':/?#@!$&+,;=%')})"


def _query(question: Question) -> str:
    earlier = [turn.text for turn in question.history if turn.role == "user"]
    if earlier and len(question.text) <= _SHORT_FOLLOW_UP:
        return f"{question.text} {earlier[-1]}"
    return question.text
