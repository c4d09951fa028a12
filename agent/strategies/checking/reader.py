"""The reading: one call sees the whole reply and all the evidence, and code then holds it to its word."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.checks.evidence import Line
from agent.checks.findings import Finding
from agent.checks.reading import Reading, parsed, schema_for
from agent.checks.verdicts import COMPUTES, findings_of
from agent.models.protocol import Request
from agent.prompts import texts
from agent.prompts.numbered_evidence import dossier
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.work import Work
from agent.text.language import Phrase
from agent.text.tokens import tokens_in
from agent.types import Check, Question, Verdict

_FAILED = Phrase("Its claims could not be checked one by one.", "未能逐项核对其中的内容。")
_IN_PART = Phrase("Part of the evidence went unread.", "有一部分依据未能读完。")


async def by_reading(case: Case, work: Work) -> Case:
    """Its verdicts take the place of any earlier reading's."""
    if not case.sentences:
        return case
    parts = await asyncio.to_thread(case.evidence.parts, room_for(case, work))
    affordable = max((work.tools.budget.tokens - work.usage.tokens) // work.tools.window, 1)
    found = await asyncio.gather(*(_read(case, lines, work) for lines in parts[:affordable]))
    if not (readings := [reading for reading in found if reading]):
        return replace(case, remark=_FAILED(work.language)).on(read=False)

    findings = await asyncio.to_thread(findings_of, readings, case.sentences, case.evidence, case.stated)
    of_code = (each for each in case.findings if each.check.about in ("code", "test"))
    is_whole = len(readings) == len(parts)
    read = replace(
        case,
        findings=(*findings, *of_code),
        reading=_joined(readings),
        remark="" if is_whole else _IN_PART(work.language),
    )
    return _with_its_answer(read, can_judge=work.tools.settles).on(read=is_whole)


def room_for(case: Case, work: Work) -> int:
    """For evidence, in tokens. The reply counts twice, since the reading may be as long."""
    programs = (*case.evidence.programs[-4:], case.evidence.check)
    taken = tokens_in(texts.READER) + 2 * tokens_in(case.reply) + sum(tokens_in(each.code) for each in programs if each)
    queries = (*case.evidence.queries, *(case.evidence.check.queries if case.evidence.check else ()))
    taken += sum(tokens_in(str(query)) for query in queries)
    return max(work.tools.window * 4 // 5 - taken, work.tools.window // 8)


async def _read(case: Case, lines: Sequence[Line], work: Work) -> Reading | None:
    messages = dossier(_task(case.question, work), case.sentences, case.evidence, lines)
    schema = schema_for(case.sentences, len(case.evidence.results), lines)
    reply = await work.try_ask(StepKind.CLAIMS, Request(messages, temperature=0, schema=schema))
    reading = parsed(Reading, reply or "")
    return reading if reading and (reading.claims or reading.none) else None


def _task(question: Question, work: Work) -> str:
    if not work.tools.settles:
        return texts.READER_BRIEFLY
    on_talk = [texts.READER_OF_TALK] if question.is_among_people else []
    return "\n".join((texts.READER, *on_talk, *([texts.READER_OF_INSTRUCTIONS] if question.instructions else [])))


def _joined(readings: Sequence[Reading]) -> Reading:
    """What the parts say of the reply as a whole."""
    return Reading(
        typed=" ".join(each.typed for each in readings),
        open=any(each.open for each in readings),
        basis=list(dict.fromkeys(line for each in readings for line in each.basis)),
        clues=readings[0].clues,
        instead=readings[0].instead,
        compute=next((each.compute for each in readings if each.compute), ""),
    )


def _with_its_answer(case: Case, *, can_judge: bool) -> Case:
    """Code has compared the closing line with the checker's results, so it needs no citation."""
    doubted = [each for each in case.on_its_answer if not (each.verdict.confirmed or each.is_proven)]
    if can_judge:  # then a doubt of the model's own stands
        doubted = [each for each in doubted if each.verdict is Verdict.UNCONFIRMED and not each.is_refused]
    if not case.matches or (case.on_its_answer and not doubted) or (case.reading and "R" in case.reading.typed):
        return case
    evidence = COMPUTES(case.question.language, results="; ".join(map(str, case.evidence.results)))
    answer = Finding(Check(str(case.stated), Verdict.COMPUTED, evidence, "answer"), case.sentences[-1], by_result=True)
    return replace(case, findings=(*(each for each in case.findings if each not in doubted), answer))
