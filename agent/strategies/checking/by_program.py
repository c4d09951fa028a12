"""The check by code: does a program, written apart, compute every result that the reply gives?"""

from dataclasses import replace

from agent.checks.evidence import numbers_asked_about
from agent.checks.pairing import stressed
from agent.checks.programs import Program
from agent.checks.status import Backing
from agent.checks.ways import are_two_routes
from agent.language import Phrase
from agent.prompts.requests import has_short_answer, may_be_worked_out, speaks_of_documents
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.settling import settle
from agent.strategies.loop import has_tables
from agent.strategies.work import Work
from agent.types import Status, Verdict

_ONE_ROUTE = Phrase(
    "The check went the same way as the reply, so it adds little.", "验证与回复的算法相同，不算独立验证。"
)
_ALSO = Phrase("A program written apart gives {results}", "独立编写的程序给出：{results}")


def is_computable(case: Case) -> bool:
    """Whether the reply claims something that a program could get from what was given."""
    question, derived = case.question, case.audit.derived
    if case.evidence.programs or has_tables(question):
        return bool(case.audit.entries or case.short)
    if any(entry.operands for entry in derived):
        return True
    if case.evidence.sources and speaks_of_documents(question) and not derived:
        return False
    numbers = numbers_asked_about(question)
    if not has_short_answer(question):
        return bool(derived) and numbers >= 2
    has_more = bool(question.attachments or question.history)
    if derived and (numbers or has_more) and not all(entry.figure.is_year for entry in derived):
        return True
    return bool(derived or case.short or case.audit.entries) and (numbers >= 2 or may_be_worked_out(question))


async def by_program(first: Case, checker: Checker, work: Work, *, may_attempt: bool = True) -> Case | None:
    """None when no program could be had that computes an answer."""
    if (program := await checker.program(unlike=first.evidence.programs)) is None:
        return None
    case, pairing = await first.against(program, work)
    if pairing.clashes:
        return await settle(first, program, checker, work, may_attempt=may_attempt)
    if not pairing.complete or _stresses_a_doubt(case):
        remark = _ALSO(work.language, results="; ".join(map(str, program.results)))
        return (first if program.remembered else case).backed(Backing(remark=remark))

    is_apart = _is_apart(program, case)
    wants_another = work.harder or not (is_apart or program.remembered)
    if wants_another and (second := await checker.program(unlike=(*case.evidence.programs, program))):
        again, pairing = await first.against(second, work)
        if pairing.clashes:
            doubted = replace(case, audit=case.audit.contradicted(pairing.clashes, proven=False))
            return doubted.backed(Backing(Status.DISPUTED, rivals=tuple(each.computed for each in pairing.clashes)))
        is_apart |= pairing.agrees and not second.remembered and _is_apart(second, again)
    if not is_apart:
        return case.backed(Backing(remark=_ONE_ROUTE(work.language)))
    work.note(StepKind.CONFIRMED)
    return case.backed(Backing(Status.CODE, agreement=(2, 2)))


def _stresses_a_doubt(case: Case) -> bool:
    """Agreement on the rest is no reason to trust the figure that the reply puts forward."""
    opening = case.audit.derived[:1] if case.evidence.programs else []  # with the working in code, results come first
    return any(entry.verdict is Verdict.UNCONFIRMED for entry in (*opening, *stressed(case.reply, case.audit.entries)))


def _is_apart(program: Program, case: Case) -> bool:
    return all(are_two_routes(own, program) for own in case.evidence.programs)
