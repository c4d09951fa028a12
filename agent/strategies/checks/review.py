"""The check by review: a separate call reads the attempt. It is the weakest, since a model tends to agree."""

import re
from dataclasses import dataclass

from agent.language import Phrase
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.work import Work
from agent.types import Answer, Question, Status

_RIGHT = {"right", "correct", "true", "正确", "对"}
_WRONG = {"wrong", "incorrect", "not correct", "not right", "false", "错误", "不正确", "不对", "错"}

_FIELD = r"(?:^|(?<=[.。{{,]))[ #>\-]*(?:{names}) *[:：\n]\s*"
_VERDICT = re.compile(_FIELD.format(names="verdict|结论|判定") + r"([^\n.,;:!(—。，；！（}]*)", re.I | re.M)
_HINT = re.compile(_FIELD.format(names="hint|提示") + r"(.*)", re.I | re.M | re.S)

_NO_REASON = Phrase("The reviewer rejected this answer.", "复核认为这个答案不对。")


@dataclass(frozen=True, slots=True)
class Review:
    accepted: bool | None  # None when the verdict cannot be read
    hint: str = ""

    @classmethod
    def read(cls, reply: str) -> "Review":
        """Only the verdict's own field counts, whatever words the rest may hold."""
        reply = re.sub(r'\*\*|"(?=\s*[:,}])|(?<=[{,:])\s*"', "", reply)  # fields may come in bold, or as JSON
        verdicts = {verdict.split(" - ")[0].strip().lower() for verdict in _VERDICT.findall(reply)}
        if verdicts and verdicts <= _RIGHT:
            return cls(accepted=True)
        if verdicts and verdicts <= _WRONG:
            hint = _HINT.search(reply)
            return cls(accepted=False, hint=hint[1].strip("}` \n") if hint else "")
        return cls(accepted=None)


async def by_review(question: Question, attempt: Attempt, work: Work) -> Answer:
    task = f"{texts.REVIEW}\n{texts.LANGUAGE(question.language)}"
    messages = layout.working(task, question, texts.PROPOSED.format(attempt=attempt.text))
    reply = await work.try_ask(StepKind.REVIEW, Request(messages, temperature=0, prefill="Check:"))
    if reply is None:
        return attempt.unchecked()
    work.note(StepKind.REVIEW, reply)

    review = Review.read(reply)
    if review.accepted is None:
        work.note(StepKind.NO_VERDICT)
        return attempt.unchecked()
    if review.accepted:
        return Answer(attempt.text, attempt.answer, Status.REVIEWED)
    return Answer(attempt.text, attempt.answer, Status.DISPUTED, objection=review.hint or _NO_REASON(work.language))
