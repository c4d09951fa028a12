"""A model's verdict on an answer that no rule can settle."""

import json
from string import ascii_uppercase

from agent.answers.reviews import read_review
from agent.errors import ModelError
from agent.evals.types import Grade, Item
from agent.models.protocol import Message, Model, Request
from agent.prompts.judging import JUDGE, JUDGE_BY_RUBRIC

_MAX_QUESTION = 6000  # characters, kept from the end, where a text comes to its point
_MAX_REPLY = 12_000  # half from each end
_MAX_REASON = 300


async def ask_judge(judge: Model | None, item: Item, reply: str, prediction: str | None) -> Grade:
    if judge is None:
        return Grade(None, prediction, "No rule can settle this answer, and there is no judge model.")
    task = JUDGE_BY_RUBRIC if item.rubric else JUDGE
    messages = (Message("system", task), Message("user", json.dumps(_case(item, reply), ensure_ascii=False)))
    try:
        completion = await judge.complete(Request(messages, temperature=0, max_tokens=300))
    except ModelError as error:
        if error.fatal:
            raise
        return Grade(None, prediction, f"The judge failed: {error}")
    review = read_review(completion.text)
    outcome = "was unclear" if review.verdict is None else "said"
    reason = " ".join((review.reason or completion.text).split())[:_MAX_REASON]
    return Grade(review.verdict, prediction, f"The judge {outcome}: {reason}")


def _case(item: Item, reply: str) -> dict[str, object]:
    asked = "\n\n".join((*(f"{turn.role}: {turn.text}" for turn in item.history), item.question))
    case = {
        "question": asked[-_MAX_QUESTION:],
        "options": dict(zip(ascii_uppercase, item.options, strict=False)),
        "reference": item.answer,
        "also_accepted": item.alternatives,
        "tolerance": item.tolerance and str(item.tolerance),
        "precision": item.decimals is not None and f"{item.decimals} decimal places",
        "rubric": item.rubric,
        "answer": reply if len(reply) <= _MAX_REPLY else f"{reply[: _MAX_REPLY // 2]} … {reply[-_MAX_REPLY // 2 :]}",
    }
    return {name: value for name, value in case.items() if value}
