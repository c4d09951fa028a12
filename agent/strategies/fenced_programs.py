"""A model that takes no tools writes its program in a fence, and prints its results."""

import re
from dataclasses import replace

from agent.answers.extract import stated_answer
from agent.checks.evidence import Program
from agent.checks.figures import figures_claimed, figures_of, has_figures, is_among
from agent.models.protocol import Message, Request
from agent.notation import figures_in
from agent.prompts import layout, texts
from agent.strategies.attempts import SAMPLING_TEMPERATURE
from agent.strategies.solver import Solver
from agent.tools.protocol import clipped
from agent.tools.results import printed_results, without_noise
from agent.types import Question

_FENCE = re.compile(r"```(?:python3?|py)? *\n(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_EXAMPLES = {
    question: f"{texts.PROGRAM_OPENING}{code}\n```" if code else texts.NO_PROGRAM
    for question, code in texts.PROGRAM_EXAMPLES.items()
}
_TRIES = 2
_LONGEST_ERROR = 600
_OPENING = 2000  # characters of a question, in the search for a date


async def compute(solver: Solver, temperature: float) -> Program | None:
    """None if it finds nothing to compute, or fails twice. Raises ModelError or OutOfBudget."""
    notes = ""
    for _ in range(_TRIES):
        completion = await solver.work.complete(solver.model, _request(solver, notes, temperature))
        if not _FENCE.search(completion.text):
            return None
        code = code_in(completion.text)
        result = await solver.call(solver.python, {"code": code})
        if not result.failed and (result.text or result.files):
            program = solver.programs.pop()
            results = program.results or printed_results(program.output)
            solver.programs.append(replace(program, output=without_noise(solver.told(result)), results=results))
            return solver.programs[-1]
        notes, temperature = layout.repairing(code, clipped(solver.told(result), _LONGEST_ERROR)), SAMPLING_TEMPERATURE
    return None


def writing_up(solver: Solver, output: str, results: int, notes: str = "") -> tuple[Message, ...]:
    """For the reply that tells what a program printed. Without examples, a small model works it all out again."""
    question, language = solver.question, solver.question.language
    line = layout.closing_line(question)

    def told(printed: str, *, has_one_result: bool) -> str:
        closing = f" {texts.PRINTED_CLOSING(language, line=line)}" if has_one_result else ""
        return texts.PRINTED(language, output=printed) + closing

    notes = f"{notes}\n\n{told(output, has_one_result=results == 1)}".strip()
    messages = layout.drafting(question, solver.sources, notes, tools=False)
    examples = {
        f"{asked(language)}\n\n{told(printed(language), has_one_result=bool(short))}": reply(language)
        + (f"\n{line} {short(language)}" if short else "")
        for asked, printed, reply, short in texts.PRINTED_EXAMPLES
    }
    return messages if question.history else layout.with_examples(messages, examples)


def closed(reply: str, program: Program, question: Question) -> str:
    """A reply that gives its program's one result has that for its answer, though it left out the closing line."""
    if len(program.results) != 1 or stated_answer(reply):
        return reply
    computed = figures_of(program.results[0])
    shown = [figure for figure in figures_claimed(reply) if is_among(computed, figure)]
    return f"{reply}\n\n{layout.closing_line(question)} {shown[-1].text}" if shown and len(computed) == 1 else reply


def code_in(reply: str) -> str:
    block = _FENCE.search(reply)
    return (block[1] if block else reply).strip("\n")


def has_tables(question: Question) -> bool:
    return any(attachment.form == "table" for attachment in question.attachments)


def _request(solver: Solver, notes: str, temperature: float) -> Request:
    """What varies goes last, so that the rest stays cached: the task and its examples, or a table's profile."""
    question = solver.question
    notes = f"{texts.PROGRAM_CHOICE}\n{notes}".strip() if question.options else notes
    if has_tables(question):
        messages = layout.solving(texts.AUTHOR, question, solver.sources, f"{texts.PROGRAM_ON_TABLES}\n{notes}".strip())
        return Request(messages, temperature, prefill=layout.table_program_opening(question))
    files = texts.PROGRAM_FILES if question.attachments else ""
    messages = layout.solving(texts.PROGRAM, question, solver.sources, f"{files}\n{notes}".strip())
    prefill = texts.PROGRAM_OPENING if has_figures(question.text) else ""
    if any(figure.moments for figure in figures_in(question.text[:_OPENING])):
        prefill = texts.PROGRAM_OPENING_WITH_DATES  # which a small model forgets
    return Request(layout.with_examples(messages, _EXAMPLES), temperature, prefill=prefill)
