"""The reply decides what is checked. One with no figure, quote, code or stated answer costs nothing more."""

from dataclasses import replace

from agent.checks.status import Backing
from agent.language import Phrase
from agent.strategies.attempts import Attempt
from agent.strategies.checking.agreement import by_agreement
from agent.strategies.checking.by_program import by_program, is_computable
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.delivered import Delivered
from agent.strategies.checking.looking_up import looked_up
from agent.strategies.checking.mending import mend
from agent.strategies.checking.review import by_review
from agent.strategies.checking.support import by_passages
from agent.strategies.loop import Draft, has_tables
from agent.strategies.work import Work
from agent.types import Status, Verdict

NO_PROGRAM = Phrase("No program ran that could check it.", "没有程序能运行并验证它。")


async def examine(case: Case, draft: Draft, checker: Checker, work: Work) -> Case:
    delivered = await Delivered.with_tests_for(case, work)
    ran = await delivered.checked(case)
    if any(check.about == "code" for check in ran.audit.with_verdict(Verdict.COMPUTED, Verdict.WRONG)):
        return await mend(ran, draft, delivered, work)  # Python itself has settled it

    computed = await by_program(case, checker, work) if is_computable(case) else None
    if informed := await looked_up(computed or case, draft, work, is_computed=computed is not None):
        return await examine(informed, draft, checker.informed_by(draft.sources), work)
    case = await delivered.checked(computed or await _without_a_program(case, work))
    return await mend(case, draft, delivered, work)


async def _without_a_program(case: Case, work: Work) -> Case:
    is_unsolved = is_computable(case)
    if case.audit.citations or not is_unsolved:
        case = await by_passages(case, work)
    if case.backing.status is Status.SOURCES or case.is_unfounded:
        return case
    if case.short and not has_tables(case.question) and not case.audit.with_verdict(Verdict.WRONG):
        case = await by_agreement(case, work)
    if is_unsolved and case.backing.status is not Status.DISPUTED and _rests_on_a_guess(case):
        return case.backed(Backing(remark=NO_PROGRAM(work.language)))
    if work.harder and case.backing == Backing():
        review = await by_review(case.question, Attempt(case.reply, case.short), work)
        return replace(case, backing=Backing(review.status, objection=review.objection))
    return case


def _rests_on_a_guess(case: Case) -> bool:
    """Attempts that guess alike have confirmed no figure."""
    return any(not entry.verdict.confirmed and not entry.figure.is_year for entry in case.audit.entries)
