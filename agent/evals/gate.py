"""Whether a run is good enough to ship: above a floor, and no worse than a baseline."""

from contextlib import suppress
from dataclasses import dataclass

from agent.evals.comparison import Comparison, NothingAnswered, compare_runs
from agent.evals.summary import ArmSummary, Summary


@dataclass(frozen=True, slots=True)
class Gate:
    summary: Summary
    fail_under: float | None
    comparison: Comparison | None  # with the baseline
    measured: bool  # the run is finished, and has answers to hold against the floor and the baseline

    @property
    def under(self) -> list[ArmSummary]:
        return [arm for arm in self.summary.arms if arm.accuracy < (self.fail_under or 0)]

    def hangs_on_errors(self, arm: ArmSummary) -> bool:
        """Whether an arm is under the floor, and would meet it if its errors turned out right."""
        return arm in self.under and arm.errors > 0 and (arm.correct + arm.errors) / arm.total >= (self.fail_under or 0)

    @property
    def fell(self) -> bool:
        """Shown by the answers that there are. A gate that has neither passed nor fallen is undecided."""
        short = not all(map(self.hangs_on_errors, self.under))
        return self.measured and (short or bool(self.comparison and self.comparison.falls))

    @property
    def passed(self) -> bool:
        return self.measured and not self.under and not self.fell


def gate_of(summary: Summary, baseline: Summary | None) -> Gate | None:
    """None where the run is held to nothing."""
    fail_under = summary.run.terms.fail_under
    if fail_under is None and baseline is None:
        return None
    if summary.finished and not summary.all_failed:
        with suppress(NothingAnswered):
            return Gate(summary, fail_under, compare_runs(baseline, summary) if baseline else None, measured=True)
    return Gate(summary, fail_under, None, measured=False)
