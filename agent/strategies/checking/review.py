"""The check by review: a separate call reads the attempt. It is the weakest, since a model tends to agree."""

from agent.answers.reviews import read_review
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.work import Work
from agent.text.language import Phrase
from agent.types import Answer, Question, Status

_NO_REASON = Phrase("The reviewer rejected this answer.", "复核认为这个答案不对。")


async def by_review(question: Question, attempt: Attempt, work: Work) -> Answer:
    task = f"{texts.REVIEW}\n{texts.LANGUAGE(question.language)}"
    messages = layout.working(task, question, texts.PROPOSED.format(attempt=attempt.text))
    reply = await work.try_ask(StepKind.REVIEW, Request(messages, temperature=0, prefill="Check:"))
    if reply is None:
        return attempt.unchecked()
    work.note(StepKind.REVIEW, reply)

    review = read_review(reply)
    if review.verdict is None:
        work.note(StepKind.NO_VERDICT)
        return attempt.unchecked()
    if review.verdict:
        return Answer(attempt.text, attempt.answer, Status.REVIEWED)
    return Answer(attempt.text, attempt.answer, Status.DISPUTED, objection=review.hint or _NO_REASON(work.language))
