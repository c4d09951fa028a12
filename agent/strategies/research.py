"""Searching for a question before the model is asked, and going on without the results when they cannot be used."""

from dataclasses import replace

from agent.checks.finishing.citations import link
from agent.errors import Fault, ModelError, SearchError
from agent.steps import StepKind
from agent.strategies.work import OutOfBudget, Work
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.tools.protocol import ToolResult
from agent.types import Answer, Question, Source

# What a provider answers when a passage trips its filter or overflows its window.
REFUSALS = (Fault.FILTERED, Fault.REJECTED, Fault.TOO_LONG)

_SHORT_FOLLOW_UP = 40  # characters; so short a question says little without the one before it

_NOTHING_FOUND = Phrase("Nothing was found.", "没有找到结果。")
_WITHOUT_PASSAGES = Phrase(
    "The model's provider refused the search results, so this answer does not use them.",
    "模型服务商拒绝了搜索到的内容，因此本回答没有使用搜索结果。",
)


async def look_up(question: Question, work: Work, query: str = "") -> list[Source]:
    """What the web search found: nothing if it is off or fails."""
    if work.tools.search is None:
        return []
    try:
        async with work.in_time():
            work.begin(StepKind.SEARCH)
            sources = await work.tools.search.search(query or _query(question))
    except SearchError as error:
        work.note(StepKind.SEARCH_FAILED, literal(str(error)))
        return []
    except OutOfBudget:
        return []
    found = "\n".join(f"{number}. {link(source, work.language)}" for number, source in enumerate(sources, 1))
    work.note(StepKind.SEARCH, found or _NOTHING_FOUND(work.language))
    return sources


async def first_passages(question: Question, work: Work) -> ToolResult:
    """From the documents at hand, so that a model which calls no tools gets them too."""
    tool = next((tool for tool in work.tools.offered if tool.step is StepKind.DOCUMENTS), None)
    arguments = {"query": _query(question), "unasked": True}
    return await work.call(tool, arguments) if tool else ToolResult()


def note_refusal(error: ModelError, work: Work) -> None:
    work.note(StepKind.SOURCES_REFUSED, literal(str(error)))


def was_refused(work: Work) -> bool:
    return any(step.kind is StepKind.SOURCES_REFUSED for step in work.steps)


def own_up_to_refusal(answer: Answer, work: Work) -> Answer:
    return replace(answer, text=f"{_WITHOUT_PASSAGES(work.language)}\n\n{answer.text}")


def _query(question: Question) -> str:
    earlier = [turn.text for turn in question.history if turn.role == "user"]
    if earlier and len(question.text) <= _SHORT_FOLLOW_UP:
        return f"{question.text} {earlier[-1]}"
    return question.text
