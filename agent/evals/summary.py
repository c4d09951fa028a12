"""A run's results as scores, and comparisons between its arms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from itertools import combinations
from statistics import mode, stdev

from agent.evals import statistics
from agent.evals.statistics import Cluster, Interval
from agent.evals.types import Arm, Item, Result, Run
from agent.types import Status, Usage

MANY = 0.05  # of one arm's results; with so many errors or ungraded, its score misleads

# Whether each answer was right, by item id and repeat.
Rightness = Mapping[tuple[str, int], bool]


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNGRADED = "ungraded"
    ERROR = "error"

    @staticmethod
    def of(result: Result) -> "Mark":
        if result.verdict is None:
            return Mark.ERROR
        if result.verdict.correct is None:
            return Mark.UNGRADED
        return Mark.RIGHT if result.verdict.correct else Mark.WRONG


@dataclass(frozen=True, slots=True)
class Subscore:
    total: int
    correct: int


@dataclass(frozen=True, slots=True)
class Latency:
    median: float
    p95: float


@dataclass(frozen=True, slots=True)
class Spread:
    """How the repeats differ, on the items that have all of theirs."""

    accuracies: tuple[float, ...]
    standard_deviation: float
    unstable_items: int  # right in some repeats only


@dataclass(frozen=True, slots=True)
class ArmSummary:
    strategy: str
    model: str
    total: int  # every result so far, errors and ungraded included
    correct: int
    errors: int
    ungraded: int
    accuracy: float
    interval: Interval
    usage: Usage
    latency: Latency | None  # of the requests that did not fail
    by_category: Mapping[str, Subscore]
    by_difficulty: Mapping[str, Subscore]
    by_status: Mapping[str, Subscore]
    spread: Spread | None
    marks: Rightness = field(repr=False)  # without errors and ungraded answers, which say nothing in a comparison
    instructions: str = ""

    @property
    def arm(self) -> Arm:
        return Arm(self.strategy, self.model, self.instructions)

    @property
    def has_gaps(self) -> bool:
        """Whether so many results are neither right nor wrong that the score misleads."""
        return max(self.errors, self.ungraded) >= max(1, MANY * self.total)

    def as_json(self) -> dict[str, object]:
        values = asdict(replace(self, marks={}))
        del values["marks"]
        return values


@dataclass(frozen=True, slots=True)
class Pair:
    """Two arms, on the answers that both have given, and that were graded."""

    first: Arm
    second: Arm
    total: int
    first_correct: int
    second_correct: int
    difference: float  # the second's accuracy less the first's
    interval: Interval
    p_value: float  # adjusted for the other comparisons made with it
    gained: tuple[str, ...] = ()  # the items that the second got right more often
    lost: tuple[str, ...] = ()
    clusters: Mapping[Cluster, int] = field(default_factory=dict, repr=False)

    @property
    def significant(self) -> bool:
        return self.p_value < statistics.SIGNIFICANCE

    def as_json(self) -> dict[str, object]:
        values = asdict(replace(self, gained=(), lost=(), clusters={}))
        del values["gained"], values["lost"], values["clusters"]
        return {**values, "significant": self.significant}


@dataclass(frozen=True, slots=True)
class Summary:
    run: Run
    items: Sequence[Item] = field(repr=False)
    arms: tuple[ArmSummary, ...]
    pairs: tuple[Pair, ...]
    wrong: tuple[Result, ...] = field(repr=False)
    usual_error: str

    @property
    def done(self) -> int:
        return sum(arm.total for arm in self.arms)

    @property
    def planned(self) -> int:
        return len(self.items) * len(self.arms) * self.run.repeats

    @property
    def finished(self) -> bool:
        return self.done >= self.planned

    @property
    def all_failed(self) -> bool:
        return all(arm.errors == arm.total for arm in self.arms)

    def as_json(self) -> dict[str, object]:
        return {
            "run": self.run.id,
            "dataset": self.run.dataset,
            "finished": self.finished,
            "arms": [arm.as_json() for arm in self.arms],
            "pairs": [pair.as_json() for pair in self.pairs],
        }


def summarize(
    run: Run,
    items: Sequence[Item],
    results: Sequence[Result],
    is_withheld: Callable[[str], bool] = lambda item_id: False,
) -> Summary:
    """An item whose words are withheld counts, and is never taken as an example."""
    by_id = {item.id: item for item in items}
    by_arm = defaultdict(list)
    for result in results:
        by_arm[result.arm].append(result)
    arms = tuple(_summarize_arm(arm, by_arm[arm], by_id, run.repeats) for arm in run.arms)
    examples = [result for result in results if not is_withheld(result.item_id)]
    wrong = tuple(result for result in examples if Mark.of(result) is Mark.WRONG)
    usual_error = mode([result.error for result in examples if result.error] or [""])
    return Summary(run, items, arms, pairs_of(combinations(arms, 2), by_id), wrong, usual_error)


def _summarize_arm(arm: Arm, results: Sequence[Result], items: Mapping[str, Item], repeats: int) -> ArmSummary:
    outcome_of = {(result.item_id, result.repeat): Mark.of(result) for result in results}
    outcomes = Counter(outcome_of.values())
    rightness = {key: mark is Mark.RIGHT for key, mark in outcome_of.items()}
    seconds = [result.seconds for result in results if result.verdict]
    statuses = _scores_by(results, lambda result: result.status)
    return ArmSummary(
        strategy=arm.strategy,
        model=arm.model,
        total=len(results),
        correct=outcomes[Mark.RIGHT],
        errors=outcomes[Mark.ERROR],
        ungraded=outcomes[Mark.UNGRADED],
        accuracy=outcomes[Mark.RIGHT] / len(results) if results else 0.0,
        interval=statistics.accuracy_interval(_clusters(rightness, items)),
        usage=_total_usage(results),
        latency=Latency(statistics.percentile(seconds, 0.5), statistics.percentile(seconds, 0.95)) if seconds else None,
        by_category=_scores_by(results, lambda result: items[result.item_id].category),
        by_difficulty=_scores_by(results, lambda result: items[result.item_id].difficulty),
        by_status={status.value: statuses[status] for status in reversed(Status) if status in statuses},
        spread=_spread(rightness, repeats),
        marks={key: mark is Mark.RIGHT for key, mark in outcome_of.items() if mark in (Mark.RIGHT, Mark.WRONG)},
        instructions=arm.instructions,
    )


def _total_usage(results: Sequence[Result]) -> Usage:
    usage = sum((result.usage for result in results), Usage())
    return replace(usage, cost=None) if usage.partly_priced else usage


def _scores_by(results: Sequence[Result], label: Callable[[Result], str | None]) -> dict[str, Subscore]:
    totals = Counter(map(label, results))
    correct = Counter(label(result) for result in results if Mark.of(result) is Mark.RIGHT)
    return {name: Subscore(totals[name], correct[name]) for name in sorted(filter(None, totals))}


def _spread(marks: Rightness, repeats: int) -> Spread | None:
    answered = Counter(item for item, _ in marks)
    rows = [[marks[item, repeat] for repeat in range(repeats)] for item in answered if answered[item] == repeats]
    if repeats < 2 or not rows:
        return None
    accuracies = tuple(sum(column) / len(rows) for column in zip(*rows, strict=True))
    return Spread(accuracies, stdev(accuracies), unstable_items=sum(any(row) and not all(row) for row in rows))


def _clusters(scores: Mapping[tuple[str, int], int], items: Mapping[str, Item]) -> list[Cluster]:
    grouped = defaultdict(list)
    for (item_id, _), score in scores.items():
        group = items[item_id].group
        grouped[("group", group) if group else ("item", item_id)].append(score)
    return [Cluster(sum(members), len(members)) for members in grouped.values()]


def pairs_of(rivals: Iterable[tuple[ArmSummary, ArmSummary]], items: Mapping[str, Item]) -> tuple[Pair, ...]:
    pairs = [pair for first, second in rivals if (pair := _pair(first, second, items))]
    adjusted = statistics.holm([pair.p_value for pair in pairs])
    return tuple(replace(pair, p_value=p_value) for pair, p_value in zip(pairs, adjusted, strict=True))


def _pair(first: ArmSummary, second: ArmSummary, items: Mapping[str, Item]) -> Pair | None:
    gains = {key: second.marks[key] - right for key, right in first.marks.items() if key in second.marks}
    if not gains:
        return None
    clusters = _clusters(gains, items)
    by_item: Counter[str] = Counter()
    for (item_id, _), gain in gains.items():
        by_item[item_id] += gain
    return Pair(
        first.arm,
        second.arm,
        total=len(gains),
        first_correct=sum(first.marks[key] for key in gains),
        second_correct=sum(second.marks[key] for key in gains),
        difference=sum(gains.values()) / len(gains),
        interval=statistics.difference_interval(clusters),
        p_value=statistics.paired_p_value(clusters),
        gained=tuple(item_id for item_id, gain in by_item.items() if gain > 0),
        lost=tuple(item_id for item_id, gain in by_item.items() if gain < 0),
        clusters=Counter(clusters),
    )
