"""Sample attempts until one answer is far enough ahead."""

from agent.strategies.attempts import sample_attempt
from agent.strategies.voting import Tally
from agent.strategies.work import Work
from agent.types import Answer, Question

MAX_SAMPLES = 16


async def vote(question: Question, work: Work) -> Answer:
    tally = Tally(question, work)
    await tally.fill(lambda: sample_attempt(question, work), MAX_SAMPLES)
    if work.failure and not tally.attempts:
        raise work.failure
    return tally.conclude(lead=1)
