"""An earlier run from its results.json, which is all that a CI job keeps of it."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agent.errors import MulloverError
from agent.evals.comparison import ids_by_fingerprint
from agent.evals.summary import Mark, Summary, summarize
from agent.evals.types import Arm, Grade, Item, Result, Run


class _SavedResult(BaseModel):
    id: str
    answer: str
    strategy: str
    model: str
    repeat: int
    outcome: Mark
    correct: bool | None
    instructions: str = ""
    fingerprint: str = ""  # the first release wrote none


class _SavedRun(BaseModel):
    record: Run
    items: list[_SavedResult]


def read_results(path: Path, items: Sequence[Item]) -> Summary:
    """Its results on those of these items that it has."""
    try:
        file = _SavedRun.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise MulloverError(f"Cannot read the baseline {path}: {error.strerror}.") from error
    except (ValidationError, UnicodeDecodeError) as error:
        raise MulloverError(f"{path} is not a run's results.json. Give that file, or the run's number.") from error
    renamed = _later_ids(file.items, items)
    results = {
        (row.id, row.repeat, arm): Result(
            arm, renamed[row.id], row.repeat, None if row.outcome is Mark.ERROR else Grade(row.correct, None, "")
        )
        for row in file.items
        if row.id in renamed and 0 <= row.repeat < file.record.repeats
        for arm in [Arm(row.strategy, row.model, row.instructions)]
    }
    shared = set(renamed.values())
    return summarize(file.record, [item for item in items if item.id in shared], list(results.values()))


def _later_ids(rows: Sequence[_SavedResult], items: Sequence[Item]) -> dict[str, str]:
    if not all(row.fingerprint for row in rows):
        golds = {item.id: item.answer for item in items}
        shared = [row for row in rows if row.id in golds]
        return {row.id: row.id for row in shared} if all(golds[row.id] == row.answer for row in shared) else {}
    earlier = ids_by_fingerprint({row.id: row.fingerprint for row in rows}.items())
    later = ids_by_fingerprint((item.id, item.fingerprint) for item in items)
    return {earlier[key]: item_id for key, item_id in later.items() if key in earlier}
