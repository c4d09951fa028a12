"""The check by agreement: do attempts that know nothing of each other reach the same answer?"""

from agent.strategies.attempts import Attempt, sample_attempt
from agent.strategies.voting import Tally
from agent.strategies.work import Work
from agent.types import Answer, Question


async def by_agreement(question: Question, attempt: Attempt, work: Work) -> Answer:
    tally = Tally(question, work)
    await tally.add(attempt)
    await tally.fill(lambda: sample_attempt(question, work), limit=2 * tally.lead_needed + 1)
    return tally.conclude(tally.lead_needed)
