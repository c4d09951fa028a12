"""Questions on long Slack threads. All of it is model-written: the messages that matter, and patterns for the rest."""

from benchmarks.checking.rows import Row
from benchmarks.checking.threads import reported, tuning

NAME = "threads"


def rows(half: str) -> list[Row]:
    return list((tuning if half == "tune" else reported).QUESTIONS)
