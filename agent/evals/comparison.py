"""What changed between two runs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

from agent.errors import MulloverError
from agent.evals.summary import ArmSummary, Pair, Summary, pairs_of
from agent.evals.types import Item


class NothingAnswered(MulloverError):
    """Two runs share items, but none has a verdict in both."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two runs, on the items that they share. Each pair's first arm is from the earlier run; ids are the later's."""

    before: Summary
    after: Summary
    shared_items: int
    pairs: tuple[Pair, ...]

    @property
    def falls(self) -> list[Pair]:
        """Those that are more than noise."""
        return [pair for pair in self.pairs if pair.significant and pair.difference < 0]


def compare_runs(before: Summary, after: Summary) -> Comparison:
    """Pair each arm with itself in the other run, and the arms that only one run has with each other."""
    renamed = shared_ids(before.items, after.items)
    if not renamed:
        raise MulloverError(
            f"Runs {before.run.id} and {after.run.id} have no items in common, so they cannot be compared. "
            "Run both on the same dataset, with the same --limit and --seed."
        )
    old = {arm.arm: _renamed(arm, renamed) for arm in before.arms}
    new = {arm.arm: arm for arm in after.arms}
    kept = [(old[arm], new[arm]) for arm in new if arm in old]
    swapped = product((old[arm] for arm in old if arm not in new), (new[arm] for arm in new if arm not in old))

    pairs = pairs_of([*kept, *swapped], {item.id: item for item in after.items})
    if not pairs:
        raise NothingAnswered(
            f"Runs {before.run.id} and {after.run.id} have not both answered any item yet. Finish them, then compare."
        )
    return Comparison(before, after, len(renamed), pairs)


def shared_ids(earlier: Iterable[Item], later: Iterable[Item]) -> dict[str, str]:
    """The later id of each item that both have, by its earlier one."""
    first, second = (ids_by_fingerprint((item.id, item.fingerprint) for item in items) for items in (earlier, later))
    return {first[key]: item_id for key, item_id in second.items() if key in first}


def ids_by_fingerprint(items: Iterable[tuple[str, str]]) -> dict[tuple[str, int], str]:
    """And by its occurrence, since some datasets say a thing twice."""
    seen: Counter[str] = Counter()
    ids = {}
    for item_id, fingerprint in items:
        seen[fingerprint] += 1
        ids[fingerprint, seen[fingerprint]] = item_id
    return ids


def _renamed(arm: ArmSummary, ids: dict[str, str]) -> ArmSummary:
    marks = {(ids[item_id], repeat): right for (item_id, repeat), right in arm.marks.items() if item_id in ids}
    return replace(arm, marks=marks)
