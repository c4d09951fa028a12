"""DABench's hard and medium questions, each with its table attached, and graded by that dataset's own rule."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from benchmarks.accuracy.rows import by_lot, read_lines
from benchmarks.checking import reserved
from benchmarks.checking.rows import Row

NAME = "dabench"
TOLERANCE = 1e-6  # the dataset's own

_SUB_ANSWER = re.compile(r"@(\w+)\[(.*?)\]")


def rows(data: Path, half: str, count: int) -> list[Row]:
    lines = kept = reserved.dabench(folder := data / NAME)
    if half == "tune":
        every = by_lot(read_lines(folder / "da-dev-questions.jsonl"))
        lines = [line for line in every if line["level"] != "easy" and line not in kept][:count]
    labels = {line["id"]: dict(line["common_answers"]) for line in read_lines(folder / "da-dev-labels.jsonl")}
    return [
        Row(
            name := f"{NAME}-{line['level']}-{line['id']}",
            "analysis",
            name,
            (f"{line['question']}\n\nConstraints: {line['constraints']}\n\nFormat: {line['format']}",),
            gold=" ".join(f"@{key}[{value}]" for key, value in labels[line["id"]].items()),
            is_right=partial(is_right, labels[line["id"]]),
            files={line["file_name"]: (folder / "tables" / line["file_name"]).read_bytes()},
        )
        for line in lines
    ]


def is_right(labels: Mapping[str, str], reply: str, _answer: str | None) -> bool:
    """Every label must be met, by the last value that the reply gives for its name."""
    given = dict(_SUB_ANSWER.findall(reply))
    return all(name in given and _meets(given[name], label) for name, label in labels.items())


def _meets(value: str, label: str) -> bool:
    try:
        return value == label or abs(float(value) - float(label)) < TOLERANCE
    except ValueError:
        return False
