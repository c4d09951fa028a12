"""One call that reasons step by step."""

from agent.answers.extract import final_answer
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.work import Work
from agent.types import Answer, Question, Status


async def cot(question: Question, work: Work) -> Answer:
    reply = await work.ask(StepKind.ATTEMPT, Request(layout.answering(texts.REASON, question), temperature=0))
    work.note(StepKind.ATTEMPT, reply)
    return Answer(reply, final_answer(reply, question.options), Status.UNCHECKED)
