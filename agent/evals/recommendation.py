"""Which arm to use: the cheapest that is shown to be within three points of the best.

Nobody knows which arm is truly the best, so an arm must be shown to be within three points of each of the others.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent.evals.statistics import Interval, projected_interval
from agent.evals.summary import ArmSummary, Summary
from agent.evals.types import Arm

MARGIN = 0.03
MOST_QUESTIONS = 200_000  # a gap that would take more is all but equal to the margin

_GROWTH = 1.05


@dataclass(frozen=True, slots=True)
class Recommendation:
    chosen: ArmSummary | None  # None where no arm is shown to be close enough
    in_doubt: ArmSummary | None = None  # the cheapest that might be, if it is cheaper than the chosen one
    more_questions: int | None = None  # that would settle the doubt, if the arms went on as they have


def recommend(summary: Summary) -> Recommendation:
    """Nothing is chosen from an unfinished run, or beside an arm that only looks poor and cheap because it failed."""
    if not summary.finished or any(arm.has_gaps for arm in summary.arms):
        return Recommendation(None)
    arms = sorted(summary.arms, key=lambda arm: (cost_of(arm, summary), -arm.accuracy))
    chosen, in_doubt = _decide(summary, arms, 1)
    return Recommendation(chosen, in_doubt, _more_questions(summary, arms) if in_doubt else None)


def is_priced(summary: Summary) -> bool:
    return all(arm.usage.cost is not None for arm in summary.arms)


def cost_of(arm: ArmSummary, summary: Summary) -> float:
    """In dollars if every arm has a price, and otherwise in tokens."""
    return (arm.usage.cost or 0) if is_priced(summary) else arm.usage.tokens


def _decide(summary: Summary, arms: Sequence[ArmSummary], times: float) -> tuple[ArmSummary | None, ArmSummary | None]:
    """The arm that is chosen and the one in doubt, with this many times the questions."""
    in_doubt = None
    for arm in arms:
        leads = list(_leads(summary, arm.arm, times))
        if all(lead.low >= -MARGIN for lead in leads):
            return arm, in_doubt
        if in_doubt is None and all(lead.high >= -MARGIN for lead in leads):
            in_doubt = arm
    return None, in_doubt


def _leads(summary: Summary, arm: Arm, times: float) -> Iterator[Interval]:
    for pair in summary.pairs:
        if arm in (pair.first, pair.second):
            low, high = projected_interval(pair.clusters, times)
            yield Interval(low, high) if arm == pair.second else Interval(-high, -low)


def _more_questions(summary: Summary, arms: Sequence[ArmSummary]) -> int | None:
    """Rounded up to two digits."""
    asked, times = len(summary.items), _GROWTH
    while _decide(summary, arms, times)[1]:
        times *= _GROWTH
        if asked * (times - 1) > MOST_QUESTIONS:
            return None
    more = math.ceil(asked * (times - 1))
    step: int = 10 ** max(0, len(str(more)) - 2)
    return math.ceil(more / step) * step
