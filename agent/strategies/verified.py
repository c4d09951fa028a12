"""Attempt the question, then give the answer the cheapest strong check that fits it."""

from agent.errors import Fault, ModelError
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies import chain, research, triage
from agent.strategies.attempts import Attempt, make_plan
from agent.strategies.checks.agreement import by_agreement
from agent.strategies.checks.code import by_code
from agent.strategies.checks.review import by_review
from agent.strategies.checks.sources import by_sources
from agent.strategies.triage import Kind
from agent.strategies.work import OutOfBudget, Work
from agent.types import Answer, Question, Status

_LONGEST_COMPARABLE = 60  # bytes; two attempts will not word a longer answer alike


async def verified(question: Question, work: Work) -> Answer:
    has_parts = triage.has_parts(question)
    if has_parts and (answer := await _in_steps(question, work)):
        return answer

    if triage.is_casual(question) and not work.harder:
        reply = await work.ask(StepKind.REPLY, Request(layout.replying(texts.CASUAL, question)))
        return Answer(reply, None, Status.UNCHECKED, checkable=False)

    try:
        kind, attempt = await _attempt(question, work)
    except ModelError as error:
        return await _by_programs_alone(question, error, work)

    if kind is Kind.CHAT and triage.passes_for_chat(question, attempt.text) and not work.harder:
        return Answer(layout.without_closing_line(attempt.text, question), None, Status.UNCHECKED, checkable=False)
    hidden_parts = kind is Kind.PARTS and not has_parts and not attempt.answer and triage.may_be_split(question)
    if hidden_parts and (answer := await _in_steps(question, work)):
        return answer
    return await _check(question, kind, attempt, work)


async def _in_steps(whole: Question, work: Work) -> Answer | None:
    async def answer_part(part: Question) -> Answer:
        kind, attempt = await _attempt(part, work)
        if kind is Kind.PARTS:  # it named the kind of the whole
            kind = Kind.MATH if triage.has_figures(whole) else Kind.ADVICE
        return await _check(part, kind, attempt, work)

    parts = await chain.split(whole, work)
    return await chain.in_steps(whole, parts, answer_part, work) if parts else None


async def _attempt(question: Question, work: Work) -> tuple[Kind, Attempt]:
    plan = await make_plan(question, work) if work.harder or triage.is_hard(question) else ""
    request = Request(layout.answering(texts.TRIAGE, question, plan), temperature=0, prefill="Kind:")
    kind, reply = triage.read_kind(await work.ask(StepKind.ATTEMPT, request))
    if not reply:  # it named the kind and stopped
        reply = await work.ask(StepKind.ATTEMPT, Request(layout.answering(texts.REASON, question, plan), temperature=0))
    work.note(StepKind.ATTEMPT, reply)
    return kind, Attempt.read(reply, question)


async def _by_programs_alone(question: Question, error: ModelError, work: Work) -> Answer:
    """Prose that counts case by case runs on until it is cut off, where a program needs a few lines."""
    if error.fault is not Fault.NO_REPLY or not triage.has_figures(question):
        raise error
    work.excuse(error)
    answer = await by_code(question, Attempt("", None), work)
    if answer is None or not answer.text:
        raise error
    return answer


async def _check(question: Question, kind: Kind, attempt: Attempt, work: Work) -> Answer:
    if kind in (Kind.LOGIC, Kind.PARTS) and triage.is_open(question):
        kind = Kind.ADVICE
    if _is_computable(question, kind, attempt) and (answer := await by_code(question, attempt, work)):
        return answer

    if kind in (Kind.FACT, Kind.UNKNOWN) and (sources := await research.look_up(question, work)):
        try:
            return await by_sources(question, sources, work)
        except (ModelError, OutOfBudget) as error:
            if isinstance(error, ModelError) and error.fault in research.REFUSALS:
                research.note_refusal(error, work)
                return research.own_up_to_refusal(await _check_by_model(question, kind, attempt, work), work)
            work.excuse(error)

    return await _check_by_model(question, kind, attempt, work)


def _is_computable(question: Question, kind: Kind, attempt: Attempt) -> bool:
    if attempt.answer is None:
        return kind is Kind.MATH and triage.has_figures(question)
    return kind in (Kind.MATH, Kind.LOGIC, Kind.PARTS, Kind.UNKNOWN) or triage.has_figures(question)


async def _check_by_model(question: Question, kind: Kind, attempt: Attempt, work: Work) -> Answer:
    comparable = attempt.answer and len(attempt.answer.encode()) <= _LONGEST_COMPARABLE
    if comparable and (question.options or kind is not Kind.ADVICE):
        return await by_agreement(question, attempt, work)
    return await by_review(question, attempt, work)
