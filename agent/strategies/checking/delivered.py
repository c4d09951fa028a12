"""Python in a reply is run before it is sent, against the asker's examples and tests that the checker writes apart."""

from dataclasses import replace

from agent.checks.code import check_code, has_python, is_borne_out, signatures
from agent.checks.findings import Finding
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.fenced_programs import code_in
from agent.strategies.solver import python_for
from agent.strategies.work import OutOfBudget, Work
from agent.text.escaping import fenced
from agent.tools.execution import Execution


async def tests_for(case: Case, work: Work) -> str:
    if not has_python(case.reply) or not (defined := signatures(case.reply)):
        return ""
    messages = layout.working(texts.TESTS, case.question, texts.TESTED.format(signatures=defined))
    reply = await work.try_ask(StepKind.PROGRAM, Request(messages, temperature=0, prefill=texts.TESTS_OPENING))
    if reply:
        work.note(StepKind.PROGRAM, fenced(code_in(reply)))
    return code_in(reply or "")


async def by_running(case: Case, work: Work) -> Case:
    """Nothing is run where there is no code."""
    question, python = case.question, python_for(case.question, work)

    async def run(code: str) -> Execution:
        async with work.in_time():
            return await python.run(code)

    try:
        checks = await check_code(case.reply, question.text, run, case.tests, question.language)
    except OutOfBudget:
        return case
    findings = (*case.findings, *(Finding(check, is_proven=True) for check in checks))
    return replace(case, findings=findings).on(code_passed=is_borne_out(checks, question.language))
