"""The check by code: does a program, written apart, compute the attempt's answer?"""

from dataclasses import replace

from agent.language import Phrase
from agent.markdown import fenced, literal
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.attempts import SAMPLING_TEMPERATURE, Attempt, sample_attempt
from agent.strategies.checks.programs import Program, run_program
from agent.strategies.checks.slips import differ_in_reading
from agent.strategies.voting import Tally
from agent.strategies.work import Work
from agent.types import Answer, Question, Status

_CORRECTION = Phrase(
    "The first attempt said {attempted}, but the programs computed {computed}.",
    "第一次作答是 {attempted}，而程序算出的是 {computed}。",
)
_BY_THIS_PROGRAM = Phrase("This program works it out:", "下面的程序算出了答案：")


async def by_code(question: Question, attempt: Attempt, work: Work) -> Answer | None:
    """None when no program could be had that computes an answer."""
    program = await run_program(question, work, temperature=0)
    if program is None:
        return None

    tally = Tally(question, work)
    await tally.add(attempt)
    await tally.add(program)
    in_prose = len(tally.ranking) > 1 and await _prose_can_settle(attempt, program, work)
    await tally.fill(
        lambda: sample_attempt(question, work) if in_prose else run_program(question, work, SAMPLING_TEMPERATURE),
        limit=2 * tally.lead_needed,
    )

    if tally.leaders[0] is attempt and len(tally.ranking) == 1:
        work.note(StepKind.CONFIRMED)
        return Answer(attempt.text, attempt.answer, Status.CODE)
    if tally.votes < 2:
        return attempt.unchecked()

    answer = tally.conclude(tally.lead_needed)
    programs = [leader for leader in tally.leaders if isinstance(leader, Program)]
    prose = [leader for leader in tally.leaders if not isinstance(leader, Program)]
    if attempt.answer and programs and tally.leaders[0] is not attempt:
        said = {"attempted": literal(attempt.answer), "computed": literal(str(programs[0].answer))}
        work.note(StepKind.CORRECTED, _CORRECTION(work.language, **said))
    reply = prose[0] if prose else await _explain(question, programs[0], work)
    return replace(answer, text=reply.text, short=reply.answer)


async def _prose_can_settle(attempt: Attempt, program: Program, work: Work) -> bool:
    """A model repeats its miscounts in prose, but reads better there than in code. A checker of its own is trusted."""
    one_model = work.tools.checker.name == work.tools.model.name
    return one_model and await differ_in_reading(attempt, program, work)


async def _explain(question: Question, program: Program, work: Work) -> Attempt:
    """A reply that argues for the program's answer. If the model will not write one, the program stands in for it."""
    computed = str(program.answer)
    messages = layout.answering(texts.EXPLAIN, question, texts.COMPUTED.format(program=program.text, answer=computed))
    if reply := await work.try_ask(StepKind.REPLY, Request(messages, temperature=0)):
        explained = Attempt.read(reply, question)
        if explained.answer and await work.same(explained.answer, computed, question):
            work.note(StepKind.REPLY, reply)
            return explained
    closing = f"{layout.closing_line(question)} {literal(computed)}"
    return Attempt(f"{_BY_THIS_PROGRAM(work.language)}\n\n{fenced(program.text)}\n\n{closing}", computed)
