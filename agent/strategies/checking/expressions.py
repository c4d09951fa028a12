"""A cron line, a regex or a query is tried in Python, on cases that the checker chooses without seeing it."""

import re
from dataclasses import replace

from agent.checks.code.blocks import blocks_of
from agent.checks.evidence import Program
from agent.checks.findings import Finding
from agent.checks.stated import is_numeric
from agent.prompts import texts
from agent.steps import StepKind
from agent.strategies.checking.case import Case
from agent.strategies.checking.checker import Checker
from agent.strategies.solver import python_for
from agent.strategies.tool_steps import program_step
from agent.strategies.work import OutOfBudget, Work
from agent.text.language import Phrase
from agent.tools.results import ProgramResult
from agent.types import Check, Verdict

_LABELS = {"cron", "crontab", "regex", "regexp", "re", "sql", "sqlite", "postgresql", "mysql"}
_LONGEST_CLAIM = 120

_PASSED = Phrase("tried on cases that were chosen apart", "已用独立选取的例子试过")
_FAILED = Phrase("it fails on {case}", "在这个例子上不对：{case}")
_NOT_TRIED = Phrase("it could not be tried", "未能试运行")


def candidate_in(case: Case) -> str | None:
    """The reply's answer, if that is such a line. One that only shows how a stated result was got is not."""
    blocks = [block.code.strip() for block in blocks_of(case.reply) if block.label in _LABELS]
    if not case.stated:
        return blocks[0] if blocks else None
    spans = [*blocks, *re.findall(r"(?<!`)`([^`\n]+)`(?!`)", case.reply)]
    is_word = case.stated.isalnum() or is_numeric(ProgramResult("", (case.stated,)))
    return None if is_word else next((span for span in spans if _signs(span) == _signs(case.stated)), None)


async def by_trial(case: Case, candidate: str, work: Work) -> Case:
    checker = Checker(case.question, work, case.evidence.sources, notes=texts.TRIAL, given={"CANDIDATE": candidate})
    program = (await checker.solved()).program
    return _judged(case, candidate, program if program and "CANDIDATE" in program.code else None)


async def tried_again(revision: Case, trial: Program, work: Work) -> Case:
    """The same program on the revision's line, which takes no call."""
    if not (candidate := candidate_in(revision)):
        return revision
    python = replace(python_for(revision.question, work), given={"CANDIDATE": candidate})
    try:
        ran = await work.call(python, {"code": trial.code, "candidate": candidate}, traced=False)
    except OutOfBudget:
        return _judged(revision, candidate, None)
    work.note(StepKind.PROGRAM, program_step(trial.code, ran, work.language))
    return _judged(revision, candidate, None if ran.failed else Program(trial.code, ran.text, ran.results))


def _judged(case: Case, candidate: str, trial: Program | None) -> Case:
    language, claim = case.question.language, " ".join(candidate.split())[:_LONGEST_CLAIM]
    match [result.value for result in trial.results] if trial else []:
        case ["yes", *_]:
            check = Check(claim, Verdict.RAN, _PASSED(language), "code")
        case ["no", *cases]:
            check = Check(claim, Verdict.WRONG, _FAILED(language, case="; ".join(cases) or "?"), "test")
        case _:
            check, trial = Check(claim, Verdict.UNCONFIRMED, _NOT_TRIED(language), "code"), None
    others = [each for each in case.findings if each.check.claim not in candidate]  # which said that it was not run
    passed = check.verdict is Verdict.RAN
    return replace(case, findings=(*others, Finding(check, is_proven=True)), trial=trial).on(code_passed=passed)


def _signs(text: str) -> str:
    """Without the marks that reading an answer strips as Markdown."""
    return re.sub(r"[\s`*_$\\.;]", "", text)
