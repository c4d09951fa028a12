"""A model's verdict on an answer in open text."""

import json
import re

from agent.answers.extract import visible_text
from agent.errors import ModelError
from agent.evals.types import Item, Verdict
from agent.models.protocol import Message, Model, Request
from agent.prompts.judging import JUDGE

_MAX_QUESTION = 6000  # characters, kept from the end, where a text comes to its point
_MAX_ANSWER = 3000
_MAX_REASON = 300
_VERDICTS = dict.fromkeys(("correct", "right", "true", "yes", "正确"), True)
_VERDICTS |= dict.fromkeys(("wrong", "incorrect", "false", "no", "错误", "不正确"), False)
_FIELD = re.compile(r"^[-*#\" ]*(verdict|reason)[*\" ]*[:：](.*)$", re.IGNORECASE | re.MULTILINE)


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
    text = visible_text(completion.text)
    fields = _fields(text)
    verdicts = {_VERDICTS.get(value.lower().rstrip(".。!")) for name, value in fields if name == "verdict"}
    correct = verdicts.pop() if len(verdicts) == 1 else None
    reason = next((value for name, value in fields if name == "reason"), " ".join(text.split()))[:_MAX_REASON]
    return Verdict(correct, prediction, f"The judge {'was unclear' if correct is None else 'said'}: {reason}")


def _fields(text: str) -> list[tuple[str, str]]:
    """The judge's labelled lines, or the same as JSON, which a model may mirror from the case."""
    try:
        return [(name.lower(), str(value)) for name, value in json.loads(text).items()]
    except (ValueError, AttributeError):
        return [(name.lower(), value.strip('*", \r')) for name, value in _FIELD.findall(text)]
