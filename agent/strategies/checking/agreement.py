"""The check by agreement, for a short answer that nothing can compute: do other attempts reach it too?"""

from dataclasses import replace

from agent.answers.reviews import read_review
from agent.models.protocol import Request
from agent.notation import figures_in
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.attempts import Attempt, sample_attempt
from agent.strategies.checking.case import Case
from agent.strategies.voting import Tally
from agent.strategies.work import Work
from agent.types import Question, Status

_LONGEST_COMPARABLE = 120  # bytes; more is no short answer


async def by_agreement(case: Case, second: Attempt | None, work: Work) -> Case:
    """`second` is the checker's answer in words."""
    if not case.stated or len(case.stated.encode()) > _LONGEST_COMPARABLE:
        return case
    question = layout.with_sources(case.question, case.evidence.sources)
    tally = Tally(question, work, lambda a, b: mean_the_same(a, b, case.question, work))
    await tally.add(first := Attempt(case.reply, case.stated))
    if second:
        work.note(StepKind.ATTEMPT, second.text)
        await tally.add(second)
    await tally.fill(lambda: sample_attempt(question, work), limit=2 * tally.lead_needed + 2 - len(tally.attempts))

    vote, winner = tally.conclude(tally.lead_needed), tally.leaders[0]
    if vote.status is Status.DISPUTED:
        return replace(case, rivals=tuple(each for each in tally.ranking if each != case.stated)).on(disputed=True)
    # Attempts that state no answer count too: they may have found that it cannot be told.
    agreeing, total = len(tally.leaders), len(tally.attempts)
    if not vote.agreement or 2 * agreeing <= total:
        return case
    if winner is not first:
        told = texts.OUTVOTED.format(answer=winner.answer, attempt=winner.text)
        case = replace(case, overruled_by=Attempt(told, winner.answer))
    return case.on(agreement=(agreeing, total))


async def mean_the_same(a: str, b: str, question: Question, work: Work) -> bool:
    """Code compares letters, figures and single words. Only a reader can compare two phrases."""
    if await work.same(a, b, question):
        return True
    if question.options or figures_in(f"{a}\n{b}") or all(each.isascii() and " " not in each for each in (a, b)):
        return False
    messages = layout.working(texts.SAME_MEANING, question, texts.TWO_ANSWERS.format(first=a, second=b))
    reply = await work.try_ask(StepKind.REVIEW, Request(messages, temperature=0, prefill="Verdict:"))
    return read_review(reply or "").verdict is True
