"""Where results differ, or a claim seems wrong, one more look at both sides says which is mistaken."""

import asyncio
from contextlib import closing
from dataclasses import replace
from itertools import filterfalse
from typing import Literal

from pydantic import Field

from agent.checks.evidence import Line, Program, size_of
from agent.checks.figures import figures_claimed, figures_of, holds
from agent.checks.findings import Finding
from agent.checks.reading import Label, Said, parsed
from agent.checks.stated import agrees, holds_in_order, is_numeric
from agent.checks.status import status_of
from agent.checks.sums import false_sums
from agent.models.protocol import Request
from agent.prompts import texts
from agent.prompts.numbered_evidence import dossier, numbered
from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker
from agent.strategies.checking.reader import room_for
from agent.strategies.solver import python_for
from agent.strategies.work import OutOfBudget, Work
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.tools.results import ProgramResult, printed_results
from agent.types import Check, Status, Verdict

_MOST_WITNESSES = 3

_TWO_MINDS = Phrase("two checks disagreed about it", "两次核对意见不一")
_CHECKER_ERRED = Phrase(
    "An independent program got {results}, but a further check went against it. {why}",
    "独立编写的程序得出 {results}，但进一步核对不支持这个结果。{why}",
)


class Ruling(Said):
    wrong: list[Label] = Field(default_factory=list)  # the doubts that it upholds
    answer: Literal["reply", "checker", "both", "same", "question", "unsure"] | None = None  # which is mistaken
    why: str = ""


async def settle(case: Case, work: Work) -> Case:
    doubts = [each for each in case.wrong if each.check.about not in ("code", "test", "file")]
    if not work.tools.settles:  # its word alone makes nothing wrong
        return await _by_programs(dismissing(case, [each for each in doubts if not each.is_proven]), work)
    if case.matches is False:
        case = replace(case, breaks=await _broken_clues(case, work))
    elif not doubts:
        return case
    return _following(await _by_a_second_look(case, doubts, work), case, doubts)


async def witnessed(case: Case, work: Work) -> Case:
    """A model that cannot judge often misreads a question twice alike, so its ✅ must outlast one more program."""
    would_get = status_of(case.findings, case.grounds, incomplete=False)
    if work.tools.settles or not case.evidence.check or would_get is not Status.CODE:
        return case
    witness = await _witness(case, work)
    if not witness or await _agree(witness.results, case.evidence.results, case, work):
        return case
    if case.stated and await agrees(case.stated_values, witness.results, case.question, work.tools.comparer):
        return case
    return case.on(computed=False, agreement=(2, 3))


def _following(ruling: Ruling | None, case: Case, doubts: list[Finding]) -> Case:
    if ruling is None:  # a doubt that cites nothing is then one model's word
        ruling = Ruling(wrong=[number for number, each in enumerate(doubts, 1) if each.is_proven or not each.is_step])

    dismissed = [each for number, each in enumerate(doubts, 1) if number not in ruling.wrong]
    why = "" if any(false_sums(ruling.why)) else ruling.why
    has_parted = ruling.answer != "same" if case.matches is False else any(each.by_result for each in doubts)
    if has_parted and case.evidence.queries and case.evidence.check and case.evidence.check.queries:
        case = replace(case, queries_differ=why)
    if case.matches is not False:
        return dismissing(case, dismissed)
    if ruling.answer == "reply":
        return _overruled(dismissing(case, dismissed), why)

    computed, language = answer_of(case), case.question.language
    erred = _CHECKER_ERRED(language, results=computed, why=why).strip()
    if ruling.answer == "both":
        answer = Finding(
            Check(case.stated or case.reply, Verdict.WRONG, why or erred, "answer"), "".join(case.sentences[-1:])
        )
        rest = (each for each in dismissing(case, dismissed).findings if each not in case.on_its_answer)
        return replace(case, findings=(answer, *rest), remark=erred).on(differs=True)

    is_reworded = _is_only_reworded(case)
    case = dismissing(replace(case, findings=tuple(filterfalse(_hangs_on_results, case.findings))), dismissed)
    match ruling.answer:
        case "same":
            return case.on(agreement=(2, 2), computed=is_reworded)
        case "checker":
            return replace(case, remark=erred).on(differs=True)
        case "question":
            return replace(case, two_meanings=why or computed, rivals=(computed,)).on(differs=True)
        case _:
            return replace(case, rivals=(computed,)).on(disputed=True)


def dismissing(case: Case, dismissed: list[Finding]) -> Case:
    """A step counts only when it is false. A claim that one check called wrong is at best unconfirmed."""
    gone = {(each.sentence, each.check.claim) for each in dismissed}
    findings = []
    for each in case.findings:
        if each.verdict is not Verdict.WRONG or (each.sentence, each.check.claim) not in gone:
            findings.append(each)
        elif not each.is_step:
            findings.append(each.judged(Verdict.UNCONFIRMED, _TWO_MINDS(case.question.language)))
    return replace(case, findings=tuple(findings), let_stand=case.let_stand | {each.sentence for each in dismissed})


def answer_of(case: Case) -> str:
    """The checker's answer, as a reply would state it."""
    finding = case.none_or_several
    return finding(case.question.language) if finding else values_of(case.evidence.results)


def values_of(results: tuple[ProgramResult, ...]) -> str:
    if len(results) > 1 and any(len(result.members) > 1 for result in results):  # the rows of a table
        return "; ".join(map(str, results))
    return ", ".join(result.value for result in results)


def _hangs_on_results(finding: Finding) -> bool:
    return finding.by_result and not finding.verdict.confirmed


def _is_only_reworded(case: Case) -> bool:
    """The second key, where the second look says that two answers are the same."""
    is_read = case.reading and case.reading.finds_all_computed and not any(map(_hangs_on_results, case.findings))
    return bool(is_read) and not case.none_or_several and holds_in_order(case.stated_values, case.evidence.results)


def _overruled(case: Case, why: str) -> Case:
    assert case.evidence.check
    results = "\n".join(map(str, case.evidence.results))
    shown = texts.COMPUTED_APART.format(program=case.evidence.check.code, results=results)
    return replace(case, overruled_by=Attempt(f"{why}\n{shown}".strip(), answer_of(case)))


def _leaves_out_a_result(case: Case) -> bool:
    shown = figures_claimed(case.reply)
    computed = (figure for result in case.evidence.results if is_numeric(result) for figure in figures_of(result))
    return not case.stated and not all(any(holds(each, figure) for figure in shown) for each in computed)


async def _broken_clues(case: Case, work: Work) -> tuple[str, ...]:
    """The checker's search again, with the reply's own solution put in."""
    check, instead = case.evidence.check, case.reading.instead if case.reading else {}
    if not (check and check.deduction and check.deduction.is_unique and instead):
        return ()
    proposed = {each.label: instead.get(f"R{number}", []) for number, each in enumerate(check.results, 1)}
    python = replace(python_for(case.question, work), given={"PROPOSED": proposed})
    try:
        ran = await work.call(python, {"code": check.code, "proposed": proposed}, traced=False)
    except OutOfBudget:
        return ()
    return ran.deduction.conflict if ran.deduction else ()


async def _is_shared_by_the_author(results: tuple[ProgramResult, ...], case: Case, work: Work) -> bool:
    """Whether its own last program got the same, so that only its prose says otherwise."""
    return await _agree(_authors_results(case), results, case, work)


def _authors_results(case: Case) -> tuple[ProgramResult, ...]:
    return next((each.results or printed_results(each.output) for each in case.evidence.programs[-1:]), ())


async def _agree(first: tuple[ProgramResult, ...], second: tuple[ProgramResult, ...], case: Case, work: Work) -> bool:
    """Whether two programs ended alike. They may differ in what they gave on the way."""
    count = min(len(first), len(second))
    return bool(count) and await agrees(values_of(first[-count:]), second[-count:], case.question, work.tools.comparer)


async def _by_a_second_look(case: Case, doubts: list[Finding], work: Work) -> Ruling | None:
    listed = numbered("D", [f"“{each.check.claim}” in “{each.sentence}”: {each.check.evidence}" for each in doubts])
    notes = (
        texts.ANSWERS_DIFFER.format(stated=case.stated or "not stated") if case.matches is False else "",
        texts.BREAKS.format(clues="; ".join(case.breaks)) if case.breaks else "",
        texts.MISTRANSLATED.format(clues="; ".join(case.reading.clues)) if case.reading and case.reading.clues else "",
    )
    lines = await asyncio.to_thread(_bearing_on, doubts, case, room_for(case, work))
    messages = dossier(texts.SETTLER, case.sentences, case.evidence, lines, "\n".join(filter(None, (listed, *notes))))
    reply = await work.try_ask(StepKind.SETTLING, Request(messages, temperature=0)) or ""
    if (ruling := parsed(Ruling, reply[max(reply.rfind("{"), 0) :]) or parsed(Ruling, reply)) is None:
        return None
    work.note(StepKind.SETTLING, reply.partition('{"')[0].removesuffix("```json\n").strip() or literal(ruling.why))
    return ruling if ruling.model_fields_set else None


def _bearing_on(doubts: list[Finding], case: Case, room: int) -> list[Line]:
    """All the evidence if it fits, and else the lines nearest to those that the doubts cite."""
    cited = [line.number for each in doubts for line in each.lines][:50] or [0]
    kept = []
    for line in sorted(
        case.evidence.lines, key=lambda line: line.material.is_source * min(abs(line.number - each) for each in cited)
    ):
        if (room := room - size_of(line)) < 0:
            break
        kept.append(line)
    return sorted(kept, key=lambda line: line.number)


async def _by_programs(case: Case, work: Work) -> Case:
    """For a model that cannot judge, two programs that agree decide. More are written if it takes that."""
    if await _is_miscopied(case, work) and await _is_shared_by_the_author(case.evidence.results, case, work):
        return _overruled(case, "")
    if case.matches is not False:
        return case
    programs = [case.evidence.check] if case.evidence.check else []
    for _ in range(_MOST_WITNESSES):
        witness = await _witness(case, work)
        if work.runs_low or work.halted:
            break
        if witness and await agrees(case.stated_values, witness.results, case.question, work.tools.comparer):
            return _following(Ruling(answer="checker"), case, [])
        if witness and (winner := await _borne_out(witness, programs, case, work)):
            written = len([*programs, witness]) + bool(_authors_results(case))
            case = case.on(agreement=(2, written) if written > 2 else None)  # to outvote a program is not to refute it
            return _overruled(replace(case, evidence=replace(case.evidence, check=winner)), "")
        programs += [witness] if witness else []
    return _following(Ruling(answer="unsure"), case, [])


async def _witness(case: Case, work: Work) -> Program | None:
    with closing(Checker(case.question, work, case.evidence.sources)) as checker:
        return (await checker.solved()).program


async def _is_miscopied(case: Case, work: Work) -> bool:
    """Whether it departs from the checker's results, and not by following its author's own."""
    if case.matches is not False:
        return _leaves_out_a_result(case)
    own = _authors_results(case)[-1:]
    return not (own and await agrees(case.stated_values, own, case.question, work.tools.comparer))


async def _borne_out(witness: Program, others: list[Program], case: Case, work: Work) -> Program | None:
    """Of two programs that agree, the one that printed less besides."""
    for other in others:
        if await _agree(witness.results, other.results, case, work):
            return min(witness, other, key=lambda program: len(program.results))
    return witness if await _is_shared_by_the_author(witness.results, case, work) else None
