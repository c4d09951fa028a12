"""A request with dependent parts, answered one checked part at a time."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from agent.errors import ModelError
from agent.language import Phrase
from agent.markdown import literal
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.work import OutOfBudget, Work
from agent.types import Answer, Question, Status, Turn

MAX_PARTS = 5

_NUMBERED = re.compile(r"^\d+[.)、．] *(\S.*)$", re.MULTILINE)
_NOT_REACHED = Phrase("This part was not answered; the trace says why.", "这一部分未能作答，原因见推理过程。")


async def split(question: Question, work: Work) -> list[str]:
    """The parts in order, or none if the request is better answered whole."""
    if work.calls_left < 3:
        return []
    messages = layout.working(f"{texts.SPLIT} {texts.LANGUAGE(question.language)}", question)
    request = Request(layout.with_examples(messages, texts.SPLIT_EXAMPLES), temperature=0, prefill="1.")
    reply = await work.try_ask(StepKind.PLAN, request)
    parts = [part.replace("**", "").strip() for part in _NUMBERED.findall(reply or "")]
    if not 2 <= len(parts) <= MAX_PARTS:
        return []
    work.note(StepKind.PLAN, "\n".join(f"{number}. {part}" for number, part in enumerate(parts, 1)))
    return parts


async def in_steps(
    question: Question, parts: Sequence[str], answer_part: Callable[[Question], Awaitable[Answer]], work: Work
) -> Answer:
    """Each part sees the request and the answers before it. The whole is as sure as its weakest part."""
    history = (*question.history, Turn("user", question.text, question.author))
    answers: list[Answer] = []
    for part in parts:
        work.note(StepKind.PART, part)
        narrow = replace(question, text=texts.ONLY_THIS_PART.format(part=part), history=history)
        try:
            answers.append(await answer_part(narrow))
        except (ModelError, OutOfBudget) as error:
            if not answers:
                raise
            work.excuse(error)
            break
        history += (Turn("user", narrow.text, question.author), Turn("assistant", answers[-1].text))

    answers += [Answer(_NOT_REACHED(work.language), None, Status.UNCHECKED)] * (len(parts) - len(answers))
    sections = (
        f"**{number}. {literal(part)}**\n\n{answer.text}"
        for number, (part, answer) in enumerate(zip(parts, answers, strict=True), 1)
    )
    weakest = min(answers, key=lambda answer: answer.status.strength)
    return replace(weakest, text="\n\n".join(sections), short=answers[-1].short)
