"""The tables, from the outcomes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from agent.evals.report import figures
from agent.evals.statistics import Cluster, accuracy_interval
from agent.evals.summary import Mark, Summary, summarize
from agent.evals.types import Arm, Grade, Item, Result, Run
from agent.types import Status, Usage
from benchmarks.accuracy.outcomes import Outcome


def summary_of(dataset: str, outcomes: Sequence[Outcome]) -> Summary:
    own = [each for each in outcomes if each.dataset == dataset]
    results = [_as_result(each) for each in own]
    items = {each.id: Item(each.id, "", "", category=each.category or None) for each in own}
    arms = tuple(dict.fromkeys(result.arm for result in results))
    run = Run(0, dataset, "", arms, 0, 1, "", {}, datetime.now(UTC))
    return summarize(run, list(items.values()), results)


def _as_result(outcome: Outcome) -> Result:
    grade = None if outcome.mark is Mark.ERROR else Grade(outcome.is_right, None, "")
    usage = Usage(outcome.calls, outcome.read, outcome.written)
    return Result(Arm(outcome.strategy, "embedded"), outcome.id, 0, grade, usage=usage)


def _summaries(outcomes: Sequence[Outcome]) -> list[Summary]:
    return [summary_of(dataset, outcomes) for dataset in dict.fromkeys(each.dataset for each in outcomes)]


def scores(outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield "| Questions | Strategy | Right | Accuracy | 95% CI | Errors | Calls | Tokens read | Tokens written |"
    yield "|---|---|--:|--:|--:|--:|--:|--:|--:|"
    for summary in _summaries(outcomes):
        for arm in summary.arms:
            calls, read, written = arm.usage.calls, arm.usage.input_tokens, arm.usage.output_tokens
            yield (
                f"| {summary.run.dataset} | `{arm.strategy}` | {arm.correct}/{arm.total} "
                f"| {figures.percent(arm.accuracy)} | {figures.span(arm.interval)} | {arm.errors} "
                f"| {calls / arm.total:.1f} | {read / arm.total:,.0f} | {written / arm.total:,.0f} |"
            )


def differences(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for summary in _summaries(outcomes):
        for pair in summary.pairs:
            low, high = pair.interval
            yield (
                f"{summary.run.dataset}: `{pair.second.strategy}` leads `{pair.first.strategy}` by "
                f"{100 * pair.difference:+.1f} points (95% CI {100 * low:+.1f} to {100 * high:+.1f}; "
                f"p = {pair.p_value:.2g})."
            )


def statuses(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Right answers, of those that got each status."""
    checked = [each for each in outcomes if each.strategy == "verified"]
    datasets = list(dict.fromkeys(each.dataset for each in checked))
    yield f"| Status | {' | '.join(datasets)} | All | Right | 95% CI |"
    yield f"|---|{'--:|' * (len(datasets) + 3)}"
    for status in reversed(Status):
        if given := [each for each in checked if each.status == status]:
            cells = [_tally([each for each in given if each.dataset == dataset]) for dataset in datasets]
            share = figures.percent(sum(each.is_right for each in given) / len(given))
            interval = accuracy_interval([Cluster(each.is_right, 1) for each in given])
            yield f"| `{status}` | {' | '.join(cells)} | {_tally(given)} | {share} | {figures.span(interval)} |"


def mending(outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield "| Questions | First reply right | Of those, spoiled | First reply wrong | Of those, mended |"
    yield "|---|--:|--:|--:|--:|"
    for dataset in dict.fromkeys(each.dataset for each in outcomes):
        own = (each for each in outcomes if (each.dataset, each.strategy) == (dataset, "verified"))
        fates = Counter((each.first_reply, each.is_right) for each in own)
        spoiled, mended = fates[Mark.RIGHT, False], fates[Mark.WRONG, True]
        right, wrong = fates[Mark.RIGHT, True] + spoiled, fates[Mark.WRONG, False] + mended
        yield f"| {dataset} | {right} | {spoiled} | {wrong} | {mended} |"


def _tally(outcomes: Sequence[Outcome]) -> str:
    return f"{sum(each.is_right for each in outcomes)}/{len(outcomes)}" if outcomes else ""
