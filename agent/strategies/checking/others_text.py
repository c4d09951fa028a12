"""Checking a text that someone else wrote. It is never rewritten: the verdicts are the answer."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from agent.checks.findings import Finding, claims_listed
from agent.checks.looking_up import looked_up
from agent.checks.sentences import sentences_of
from agent.materials.documents.places import DocumentPlace, places_in
from agent.steps import StepKind
from agent.strategies import research
from agent.strategies.checking.case import Case, evidence_of
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.conclusion import verdicts_on
from agent.strategies.checking.delivered import by_running, tests_for
from agent.strategies.checking.examining import against, is_looked_up, is_worked_out
from agent.strategies.checking.reader import by_reading
from agent.strategies.checking.settling import settle
from agent.strategies.fenced_programs import has_tables
from agent.strategies.solver import Solver
from agent.strategies.work import Work
from agent.text.language import Language, Phrase
from agent.types import Answer, Check, Question, Verdict

_NOT_READ = Phrase("it could not be read", "无法读取")
_NOTHING = Phrase("I found no claim in it to check.", "其中没有可核对的内容。")


async def check_text(text: str, question: Question, work: Work, *, code_only: bool = False) -> Answer:
    """With `code_only` no model is called. A document's text comes `with_places`."""
    places = places_in(text)
    text = "\n\n".join(place.text for place in places)
    passages = await research.first_passages(replace(question, text=question.text or text[:500], history=()), work)
    solver = Solver(question, work.next_model(StepKind.ATTEMPT), work, list(passages.sources))
    case = Case.open(text, await evidence_of(solver, whole=True))
    case = await by_running(replace(case, tests="" if code_only else await tests_for(case, work)), work)
    if not code_only:
        case = await settle(await _with_a_model(case, work), work)
    if not case.reading:
        found = await asyncio.to_thread(looked_up, case.sentences, case.evidence)
        by_python = {finding.check.claim for finding in case.findings}
        case = replace(case, findings=(*(each for each in found if each.check.claim not in by_python), *case.findings))

    answer = verdicts_on(replace(case, findings=tuple(_placed(case.findings, places, question.language))), work)
    listed = claims_listed(answer.checks, question.language) or _NOTHING(question.language)
    return replace(answer, text=listed, short=None, checkable=bool(answer.checks))


def _placed(findings: Sequence[Finding], places: Sequence[DocumentPlace], language: Language) -> Iterator[Finding]:
    """Each with where its sentence stands, and one more for each part that could not be read."""
    names = defaultdict(list)
    for place in places:
        for sentence in dict.fromkeys(sentences_of(place.text)):
            names[sentence].append(place.name)
    for finding in findings:
        found = names.get(finding.sentence) or [place.name for place in places if finding.check.claim in place.text]
        yield replace(finding, check=replace(finding.check, where=", ".join(found)))
    for place in places:
        for part in place.unread:
            yield Finding(Check(part, Verdict.UNCONFIRMED, _NOT_READ(language), "statement", place.name))


async def _with_a_model(case: Case, work: Work) -> Case:
    """A text that answers no question gets a program only for what a formula cannot reach: the rows of a table."""
    case, question = await by_reading(case, work), case.question
    is_in_doubt = any(finding.verdict is Verdict.UNCONFIRMED for finding in case.findings)
    asked = question.text or (case.reading.compute if case.reading and has_tables(question) and is_in_doubt else "")
    if not (asked and (is_worked_out(case) or (case.stated and not is_looked_up(case)))):
        return case
    with closing(Checker(replace(question, text=asked), work, case.evidence.sources)) as checker:
        solved = await checker.solved()
    return await against(case, solved, work) if solved.program else case
