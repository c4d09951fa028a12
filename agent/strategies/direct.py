"""One call for the answer alone."""

from agent.answers.extract import final_answer
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies.work import Work
from agent.types import Answer, Question, Status


async def direct(question: Question, work: Work) -> Answer:
    task = texts.DIRECT_CHOICE if question.options else f"{texts.DIRECT} {texts.LANGUAGE(question.language)}"
    request = Request(layout.replying(task, question), temperature=0, prefill=layout.closing_line(question))
    reply = await work.ask(StepKind.ATTEMPT, request)
    work.note(StepKind.ATTEMPT, reply)
    return Answer(reply, final_answer(reply, question.options), Status.UNCHECKED)
