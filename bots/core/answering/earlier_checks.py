"""How the earlier answers were checked, for a follow-up that asks."""

import html
from collections.abc import Sequence

from agent.steps import ACCOUNT, StepKind
from agent.text.tokens import tokens_in
from agent.tools.protocol import clipped
from bots.core.answering.exchanges import Exchange
from bots.core.delivery.status import aside, status_line
from bots.service.audience import Audience
from storage.documents import EVERYONE
from storage.messages import Conclusion

MOST_ANSWERS = 3
LONGEST_QUESTION = 80  # characters
LEAST_ROOM = 100  # tokens

_RUNS = (StepKind.PYTHON, StepKind.PROGRAM, StepKind.TOOL)


def own_work(exchanges: Sequence[Exchange], asker: str, audience: Audience, room: int) -> str:
    """The last has the first claim to the room. Whoever may not open an answer's trace gets only its status."""
    records: list[str] = []
    for exchange in reversed(exchanges):
        outcome = exchange.outcome
        if outcome and exchange.answer and outcome.solution.answer.checkable and room >= LEAST_ROOM:
            may_open = exchange.said.sender.id == asker or audience.may_see(EVERYONE)
            record = f"The answer to “{aside(exchange.said.text, LONGEST_QUESTION)}”\n{_record(outcome, may_open)}"
            records.insert(0, clipped(record, len(record) * room // tokens_in(record)))
            room -= tokens_in(records[0])
        if len(records) == MOST_ANSWERS:
            break
    return "\n\n".join(records)


def _record(outcome: Conclusion, with_steps: bool) -> str:
    steps = [step for step in outcome.solution.steps if with_steps and step.kind in (*_RUNS, *ACCOUNT)]
    # The account is written for Markdown, while a program stands as it is, in a fence.
    told = (f"{step.title('en')}:\n{html.unescape(step.text) if step.kind in ACCOUNT else step.text}" for step in steps)
    return "\n".join((f"Status: {status_line(outcome.solution.answer, 'en')}", *told))
