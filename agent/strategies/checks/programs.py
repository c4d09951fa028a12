"""Having a program written for a question, and running it. Its author never sees an attempt."""

import re

from agent.answers.extract import stated_answer
from agent.language import Phrase
from agent.markdown import fenced
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.checks.computation import computes
from agent.strategies.work import OutOfBudget, Work
from agent.tools.sandbox import Execution
from agent.types import Question

_FENCE = re.compile(r"^ *```(?:python3?|py)? *\n(.*?)(?:^ *```|\Z)", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_LONGEST_SHOWN = 1000

_PRINTED = Phrase("It printed:", "输出：")
_FAILED = Phrase("It failed:", "运行出错：")
_NO_CHECK = Phrase("It computes no answer, so it is no check.", "它没有算出答案，不能作为验证。")


async def run_program(question: Question, work: Work, temperature: float) -> Attempt | None:
    """A program's code and the answer that it computed. One that crashes is repaired once."""
    notes = ""
    for _ in range(2):
        code = await _write(question, work, temperature, notes)
        execution = None if code is None else await _execute(code, question, work)
        if code is None or execution is None:
            return None
        if execution.error is None:
            return _read(code, execution.output, work)
        error = execution.error[:_LONGEST_SHOWN]
        work.note(StepKind.PROGRAM, f"{fenced(code)}\n\n{_FAILED(work.language)}\n\n{fenced(error)}")
        notes = texts.REPAIR.format(program=code, error=error)
    return None


async def _write(question: Question, work: Work, temperature: float, notes: str) -> str | None:
    task = [texts.PROGRAM]
    if question.options:
        task.append(texts.PROGRAM_CHOICE)
    if _attached_texts(question):
        task.append(texts.PROGRAM_ATTACHMENTS)
    request = Request(layout.working("\n".join(task), question, notes), temperature, prefill="```python\n")
    reply = await work.try_ask(StepKind.PROGRAM, request)
    if reply is None:
        return None
    block = _FENCE.search(reply)
    return (block[1] if block else reply).strip("\n")


async def _execute(code: str, question: Question, work: Work) -> Execution | None:
    try:
        async with work.in_time():
            return await work.tools.sandbox.run(code, {"attachments": _attached_texts(question)}, question.asked_at)
    except OutOfBudget:
        return None


def _read(code: str, output: str, work: Work) -> Attempt | None:
    output = output.strip()
    if not output or output == "None" or not computes(code):
        work.note(StepKind.PROGRAM, f"{fenced(code)}\n\n{_NO_CHECK(work.language)}")
        return None
    shown = fenced(output[-_LONGEST_SHOWN:])
    work.note(StepKind.PROGRAM, f"{fenced(code)}\n\n{_PRINTED(work.language)}\n\n{shown}")
    return Attempt(code, stated_answer(output) or output.splitlines()[-1].strip())


def _attached_texts(question: Question) -> dict[str, str]:
    return {attachment.name: attachment.text for attachment in question.attachments if attachment.text}
