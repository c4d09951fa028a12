"""Mending a reply, once and narrowly. A mend is kept only if it is better and has lost nothing else."""

import re
from dataclasses import replace

from agent.checks.corrections import corrected_in_place, corrections_of
from agent.checks.losses import loses_nothing
from agent.checks.status import Backing
from agent.language import Phrase
from agent.markdown import literal
from agent.models.protocol import Message, Request
from agent.prompts import texts
from agent.prompts.requests import has_short_answer
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.checking.delivered import Delivered
from agent.strategies.loop import Draft
from agent.strategies.work import Work
from agent.types import Check, Status, Verdict

_MOST_FINDINGS = 8
_OPENING = re.compile(r"(?!(?i:yes|no)\b)[A-Za-z]+(?=[,:]?\s)|首先|根据|我们|为了|要?计算")

_CHANGED = Phrase("- {before} became {after}", "- {before} 改为 {after}")
_DROPPED = Phrase(
    "This was no better, or lost something, so the first reply stands:", "这次更正没有改进或丢了内容，仍用最初的回复："
)
_NOW_PASSES = Phrase("code that passes", "能通过测试的代码")
_LEFT_OUT = Phrase("left out", "已删去")


async def mend(case: Case, draft: Draft, delivered: Delivered, work: Work) -> Case:
    if not (wrong := case.audit.with_verdict(Verdict.WRONG)):
        return case

    async def if_better(reply: str | None) -> Case | None:
        return await _if_better(reply, case, wrong, delivered, work) if reply else None

    mended = await if_better(corrected_in_place(case.audit)) if _may_be_mended_in_place(case) else None
    stand_in = None if _is_whole(mended) else await if_better(case.stand_in)
    if case.overruled and not _is_whole(mended):
        mended = stand_in if _is_whole(stand_in) and has_short_answer(case.question) else None
    if not mended and (rewritten := await _ask_for_mend(case, wrong, draft, work)):
        mended = await if_better(rewritten)
        work.note(StepKind.MEND, rewritten if mended else f"{_DROPPED(work.language)}\n\n{rewritten}")
    if not (mended := mended or stand_in):
        return case.if_unmended or case.backed(Backing(Status.DISPUTED))

    corrections = _corrections(case, mended, wrong, work)
    changes = (_CHANGED(work.language, before=literal(old), after=literal(new)) for old, new in corrections)
    work.note(StepKind.CORRECTED, "\n".join(changes))
    return replace(mended, corrections=(*case.corrections, *corrections))


def _may_be_mended_in_place(case: Case) -> bool:
    """Programs alone change no figure: its author must have come to theirs. And working would lead to the old one."""
    has_working = any(entry.stated and entry.verdict is Verdict.WRONG for entry in case.audit.entries)
    return not case.overruled or (bool(case.stand_in) and not has_working)


def _is_whole(case: Case | None) -> bool:
    return case is not None and not case.audit.with_verdict(Verdict.UNCONFIRMED)


async def _ask_for_mend(case: Case, wrong: list[Check], draft: Draft, work: Work) -> str | None:
    if (program := case.evidence.check) and _is_past_mending(case):
        notes = texts.COMPUTED.format(program=program.code, output=program.output)
        return await work.try_ask(StepKind.MEND, Request(draft.messages(notes), 0), draft.author)
    findings = [texts.MEND_FINDING.format(claim=each.claim, evidence=each.evidence) for each in wrong[:_MOST_FINDINGS]]
    if case.overruled and program:
        findings.append(texts.MEND_PROGRAM.format(program=program.code, output=program.output))
    asked = Message("user", texts.MEND.format(findings="\n".join(findings)))
    messages = (*draft.messages(), Message("assistant", case.reply), asked)
    return await work.try_ask(StepKind.MEND, Request(messages, 0, prefill=_opening(case)), draft.author)


def _opening(case: Case) -> str:
    """Begun as the reply was, a mend does not begin with an apology. A word that may be the answer is left open."""
    found = _OPENING.match(case.reply)
    return found[0] if found and found[0] != case.short else ""


def _is_past_mending(case: Case) -> bool:
    """Its own sums are false, and two routes agree on another answer. Shown such working, a weak model copies it."""
    refutes_itself = bool(case.if_unmended and case.if_unmended.audit.with_verdict(Verdict.WRONG))
    return refutes_itself and case.backing.status is Status.AGREED and has_short_answer(case.question)


async def _if_better(reply: str, old: Case, wrong: list[Check], delivered: Delivered, work: Work) -> Case | None:
    new = await Case.open(reply, old.evidence)
    if not _keeps_the_rest(old, new, wrong):
        return None
    backing = old.backing
    if program := old.evidence.check:
        new, pairing = await new.against(program, work)
        if not pairing.agrees and (old.overruled or old.backing.status in (Status.CODE, Status.AGREED)):
            return None
        if pairing.clashes:
            new = replace(new, audit=new.audit.contradicted(pairing.clashes, proven=False))
    new = await delivered.checked(new.backed(backing))
    if any(check.about == "test" for check in wrong):  # its author has now seen the tests
        new = new.backed(Backing())
    doubts, new_doubts = (len(each.audit.with_verdict(Verdict.WRONG, Verdict.UNCONFIRMED)) for each in (old, new))
    # A sum that code has put right is the better for it, even if a program disputes its result as well.
    is_better = new_doubts < doubts or (new_doubts == doubts and reply == corrected_in_place(old.audit))
    if new.audit.with_verdict(Verdict.WRONG) or (not is_better and not old.overruled):
        return None
    return new


def _keeps_the_rest(old: Case, new: Case, wrong: list[Check]) -> bool:
    reworked = old.overruled and has_short_answer(old.question)
    in_doubt = {check.claim for check in wrong}
    in_doubt |= {entry.figure.text for entry in old.audit.derived if reworked or not entry.verdict.confirmed}
    in_doubt |= {old.short} if old.short and old.overruled else set()
    code_failed = any(check.about in ("code", "test") for check in wrong)
    misquoted = any(check.about == "quote" for check in wrong)
    return loses_nothing(old.reply, new.reply, in_doubt, reworked=reworked or misquoted, code_may_change=code_failed)


def _corrections(old: Case, new: Case, wrong: list[Check], work: Work) -> list[tuple[str, str]]:
    figures = corrections_of(old.audit, new.audit)
    passes = new.short or _NOW_PASSES(work.language)
    instead = {"answer": new.short or "", "code": passes, "test": passes, "quote": _LEFT_OUT(work.language)}
    others = [(check.claim, instead[check.about]) for check in wrong if check.about in instead]
    return [*figures, *others] or [(wrong[0].claim, new.short or _LEFT_OUT(work.language))]
