"""The check by sources: the model answers from search results and quotes them, and code looks for each quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from agent.language import Phrase
from agent.markdown import literal
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies import research
from agent.strategies.attempts import Attempt
from agent.strategies.checks import quotes
from agent.strategies.checks.review import by_review
from agent.strategies.work import Work
from agent.types import Answer, Question, Source, Status

_CITATION = re.compile(r'^[ >*-]*\[(\d{1,2})\][: ：]*["“「](.+)["”」][ .。]*$\n?', re.MULTILINE)
_QUOTED_IN_PASSING = re.compile(r'["“「]([^"“”「」\n]*)["”」]')
_SHORTEST_QUOTE = 25  # bytes; less in quotation marks is a name or a term

_SOURCES = Phrase("Sources:", "来源：")
_FOUND = Phrase("- Found in source {number}: “{quote}”", "- 见于来源 {number}：“{quote}”")
_NOT_FOUND = Phrase("- Not in any source: “{quote}”", "- 任何来源中都没有：“{quote}”")
_MISQUOTED = Phrase("A quote is not in the sources: “{quote}”", "有一处引文在来源中找不到：“{quote}”")


@dataclass(frozen=True, slots=True)
class _Quote:
    text: str
    number: int | None  # of the source that holds it


async def by_sources(question: Question, sources: Sequence[Source], work: Work) -> Answer:
    """Answer afresh from the sources. Raises ModelError or OutOfBudget."""
    informed = research.with_sources(question, sources)
    request = Request(layout.answering(texts.CITE, informed), temperature=0, prefill="[")
    reply = await work.ask(StepKind.ATTEMPT, request)
    work.note(StepKind.ATTEMPT, reply)

    attempt = Attempt.read(_CITATION.sub("", reply).strip() or reply, question)
    quoted = _find_quotes(reply, question, sources)
    if quoted:
        work.note(StepKind.QUOTES, "\n".join(_finding(quote, work) for quote in quoted))

    if invented := [quote.text for quote in quoted if quote.number is None]:
        answer = Answer(attempt.text, attempt.answer, Status.DISPUTED)
        answer = replace(answer, objection=_MISQUOTED(work.language, quote=invented[0]))
    elif any(_backs(quote, attempt, question, sources) for quote in quoted):
        answer = Answer(attempt.text, attempt.answer, Status.SOURCES)
    else:
        answer = await by_review(informed, attempt, work)
    return replace(answer, text=_with_citations(attempt, quoted, question, sources))


def _find_quotes(reply: str, question: Question, sources: Sequence[Source]) -> list[_Quote]:
    claimed = {text: int(number) for number, text in _CITATION.findall(reply)}
    for text in _QUOTED_IN_PASSING.findall(_CITATION.sub("", reply)):
        if len(text.encode()) >= _SHORTEST_QUOTE and not quotes.is_in(text, question.text):
            claimed.setdefault(text, 0)

    found = []
    for text, cited in claimed.items():
        holders = [number for number, source in enumerate(sources, 1) if quotes.is_in(text, source.text)]
        found.append(_Quote(text, cited if cited in holders else next(iter(holders), None)))
    return found


def _backs(quote: _Quote, attempt: Attempt, question: Question, sources: Sequence[Source]) -> bool:
    if attempt.answer is None or quote.number is None:
        return False
    answer = dict(zip(ascii_uppercase, question.options, strict=False)).get(attempt.answer, attempt.answer)
    whole = quotes.is_sentence_of(quote.text, sources[quote.number - 1].text)
    return whole and quotes.supports(quote.text, re.sub(r"\[\d+\]", "", answer), question.text)


def _finding(quote: _Quote, work: Work) -> str:
    phrase = _FOUND if quote.number else _NOT_FOUND
    return phrase(work.language, number=quote.number, quote=literal(quote.text))


def _with_citations(attempt: Attempt, quoted: Sequence[_Quote], question: Question, sources: Sequence[Source]) -> str:
    """The reply, then each source with the quotes that were really found in it."""
    cited = []
    for number, source in enumerate(sources, 1):
        if found := [f"> {literal(quote.text)}" for quote in quoted if quote.number == number]:
            cited.append("\n".join((f"[{number}] {research.link(source)}", *found)))
    if not cited:
        return attempt.text
    parts = [_SOURCES(question.language), *cited]
    # A question that dictates the reply's last line gets its sources first.
    return "\n\n".join([*parts, attempt.text] if layout.own_closing_line(question) else [attempt.text, *parts])
