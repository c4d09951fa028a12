"""The check by sources: code has found the words that the reply rests on. Do they say what it says?"""

import asyncio
import re
from dataclasses import replace
from string import ascii_uppercase

from agent.answers.phrases import read_truth
from agent.answers.verdicts import read_review
from agent.checks import quotes
from agent.checks.attribution import best_matches, is_beside, unframed, with_its_names
from agent.checks.citations import without_cited_lines
from agent.checks.status import Backing
from agent.language import language_of
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.prompts.requests import has_short_answer, speaks_of_documents
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.work import Work
from agent.types import Status

_LONGEST_ANSWER = 800  # characters; a few sentences cannot vouch for more
_LONGEST_QUOTED = 2000


async def by_sources(case: Case, work: Work) -> Case:
    return case.backed(Backing(Status.SOURCES)) if await _is_supported(case, work) else case


async def by_passages(case: Case, work: Work) -> Case:
    """A reply need not quote. Code then finds its sentences in the passages, or finds that those are silent."""
    question, sources, citations = case.question, case.evidence.sources, case.audit.citations
    if citations and not _cites_only_figures(case):
        return await by_sources(case, work)
    if not all(is_beside(question.text, each) for each in citations):  # or they stand there by chance
        return await _by_its_figures(case, work)

    is_word = case.short and read_truth(case.short) is None and not question.options
    claims = str(case.short) if is_word else case.reply
    if not sources or not has_short_answer(question) or len(claims) > _LONGEST_ANSWER:
        return case
    if not (matches := await asyncio.to_thread(best_matches, claims, question.text, sources)):
        return case

    is_held, is_on_topic = all(each.holds_the_claim for each in matches), any(each.is_on_topic for each in matches)
    cited = case.citing([each.citation for each in matches])
    if is_held and is_on_topic:
        return await by_sources(cited, work)
    if is_on_topic or not speaks_of_documents(question) or language_of(sources[0].text) != question.language:
        return case
    if is_held and await _is_supported(cited, work):  # the question may be worded unlike its answer
        return cited
    return replace(case.citing([]), is_unfounded=True)


def _cites_only_figures(case: Case) -> bool:
    """Whether the citations are code's own: the places where it found the reply's figures in the passages."""
    has_quoted = any(check.about == "quote" for check in case.audit.others)
    is_retrieved = {each.title for each in case.audit.citations} <= {each.title for each in case.evidence.sources}
    return is_retrieved and not has_quoted


async def _by_its_figures(case: Case, work: Work) -> Case:
    """The place of a figure says nothing of a name beside it, which may be the answer."""
    if len(case.reply) > _LONGEST_ANSWER and not case.short:
        return case
    arguments = (case.short or case.reply, case.question.text, case.audit.citations, case.evidence.sources)
    citations = await asyncio.to_thread(with_its_names, *arguments)
    return await by_sources(case.citing(citations), work) if citations else case


async def _is_supported(case: Case, work: Work) -> bool:
    """The checker reads the words only where they are not the question's own."""
    question, citations = case.question, case.audit.citations
    options = dict(zip(ascii_uppercase, question.options, strict=False))
    answer = options.get(case.short or "", case.short) or without_cited_lines(case.reply, citations)
    answer = re.sub(r"\[\d+\]", "", answer)
    if len(answer) > _LONGEST_ANSWER:
        return False
    if case.short and any(quotes.states(cited.quote, answer, unframed(question.text)) for cited in citations):
        return True
    if case.short and not case.audit.entries and not any(_may_support(each.quote, answer, case) for each in citations):
        return False

    quoted = texts.QUOTED.format(quote=" ".join(cited.quote for cited in citations)[:_LONGEST_QUOTED], answer=answer)
    messages = layout.working(texts.SUPPORT, replace(question, attachments=()), quoted)
    if reply := await work.try_ask(StepKind.REVIEW, Request(messages, temperature=0, prefill="Check:")):
        work.note(StepKind.REVIEW, reply)
    return read_review(reply or "").verdict is True


def _may_support(quote: str, answer: str, case: Case) -> bool:
    return quotes.bears_on(quote, answer, case.question.text)
