"""The check by code: does a program, written apart, compute the attempt's answer?"""

from dataclasses import replace

from agent.language import Phrase
from agent.markdown import fenced, literal
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.attempts import SAMPLING_TEMPERATURE, Attempt
from agent.strategies.checks.programs import run_program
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
    # Programs break the tie, because more prose tends to repeat its mistake.
    await tally.fill(lambda: run_program(question, work, SAMPLING_TEMPERATURE), limit=2 * tally.lead_needed)

    winner = tally.leaders[0]
    if winner is attempt and len(tally.ranking) == 1:
        work.note(StepKind.CONFIRMED)
        return Answer(attempt.text, attempt.answer, Status.CODE)
    if tally.votes < 2:
        return attempt.unchecked()

    answer = tally.conclude(tally.lead_needed)
    if winner is attempt:
        return answer
    if attempt.answer and tally.lead == 0:  # programs that tie among themselves have overruled nothing
        rivals = [rival for rival in tally.ranking if rival != attempt.answer]
        return replace(answer, text=attempt.text, short=attempt.answer, rivals=tuple(rivals))
    if attempt.answer:
        said = {"attempted": literal(attempt.answer), "computed": literal(str(winner.answer))}
        work.note(StepKind.CORRECTED, _CORRECTION(work.language, **said))
    reply = await _explain(question, winner, work)
    return replace(answer, text=reply.text, short=reply.answer)


async def _explain(question: Question, program: Attempt, work: Work) -> Attempt:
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
