"""The check by sources: the model answers from search results and quotes them, and code looks for each quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from agent.answers.verdicts import read_review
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

_CITATION = re.compile(r'^[ >*-]*\[(\d{1,2})\][: ：]*["“「](.+?)["”」](?:[ .。]*$\n?| +(?=[A-Z"“]))', re.MULTILINE)
_SET_APART = re.compile(
    r"^(?: *> *(?:\[\d+\])?|[ *-]*\[\d+\])[: ：]*['‘]?([^\n]+?[.!?。！？])['’]? *(?:\[\d+\])? *$", re.MULTILINE
)
_OMISSION = re.compile(r" *(?:\[?\.\.\.\]?|…+) *")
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
    in_marks: bool  # without quotation marks, a line that is not found may be only a paraphrase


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

    missing = [quote for quote in quoted if quote.number is None]
    if invented := [quote.text for quote in missing if quote.in_marks]:
        answer = Answer(attempt.text, attempt.answer, Status.DISPUTED)
        answer = replace(answer, objection=_MISQUOTED(work.language, quote=invented[0]))
    elif not missing and await _is_backed(attempt, quoted, question, sources, work):
        answer = Answer(attempt.text, attempt.answer, Status.SOURCES)
    else:
        answer = await by_review(informed, attempt, work)
    return replace(answer, text=_with_citations(attempt, quoted, question, sources))


def _find_quotes(reply: str, question: Question, sources: Sequence[Source]) -> list[_Quote]:
    claimed = {part: int(number) for number, text in _CITATION.findall(reply) for part in _OMISSION.split(text) if part}
    rest = _CITATION.sub("", reply)
    for text in _QUOTED_IN_PASSING.findall(rest):
        if len(text.encode()) >= _SHORTEST_QUOTE and not quotes.is_in(text, question.text):
            claimed.setdefault(text, 0)

    found = []
    for text in dict.fromkeys((*claimed, *_SET_APART.findall(rest))):
        holders = [number for number, source in enumerate(sources, 1) if quotes.is_in(text, source.text)]
        holder = claimed[text] if claimed.get(text) in holders else next(iter(holders), None)
        found.append(_Quote(text, holder, in_marks=text in claimed))
    return found


async def _is_backed(
    attempt: Attempt, quoted: Sequence[_Quote], question: Question, sources: Sequence[Source], work: Work
) -> bool:
    """Code finds a whole sentence that holds the answer. The checker reads one worded unlike the question."""
    if attempt.answer is None:
        return False
    answer = dict(zip(ascii_uppercase, question.options, strict=False)).get(attempt.answer, attempt.answer)
    answer = re.sub(r"\[\d+\]", "", answer)
    sentences = [
        quote.text
        for quote in quoted
        if quote.number
        and quotes.is_sentence_of(quote.text, sources[quote.number - 1].text)
        and quotes.bears_on(quote.text, answer, question.text)
    ]
    if not sentences:
        return False
    if any(quotes.states(sentence, answer, question.text) for sentence in sentences):
        return True
    messages = layout.working(texts.SUPPORT, question, texts.QUOTED.format(quote=" ".join(sentences), answer=answer))
    reply = await work.try_ask(StepKind.REVIEW, Request(messages, temperature=0, prefill="Check:"))
    if reply:
        work.note(StepKind.REVIEW, reply)
    return read_review(reply or "").verdict is True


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
