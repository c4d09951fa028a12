"""A model's verdict on an answer in open text."""

import json

from agent.answers.verdicts import read_review
from agent.errors import ModelError
from agent.evals.types import Item, Verdict
from agent.models.protocol import Message, Model, Request
from agent.prompts.judging import JUDGE

_MAX_QUESTION = 6000  # characters, kept from the end, where a text comes to its point
_MAX_ANSWER = 3000
_MAX_REASON = 300


async def ask_judge(judge: Model | None, item: Item, answer: str, prediction: str | None) -> Verdict:
    if judge is None:
        return Verdict(None, prediction, "Plain comparison cannot settle this text, and there is no judge model.")
    case = {"question": item.question[-_MAX_QUESTION:], "reference": item.answer, "answer": answer[-_MAX_ANSWER:]}
    messages = (Message("system", JUDGE), Message("user", json.dumps(case, ensure_ascii=False)))
    try:
        completion = await judge.complete(Request(messages, temperature=0, max_tokens=300))
    except ModelError as error:
        if error.fatal:
            raise
        return Verdict(None, prediction, f"The judge failed: {error}")
    review = read_review(completion.text)
    outcome = "was unclear" if review.verdict is None else "said"
    reason = " ".join((review.reason or completion.text).split())[:_MAX_REASON]
    return Verdict(review.verdict, prediction, f"The judge {outcome}: {reason}")
