"""A team's requests. They are model-written, and each gold is computed here or read from the request's own file."""

from dataclasses import replace

from benchmarks.checking.chat import reported, tuning
from benchmarks.checking.rows import Row


def rows(half: str) -> list[Row]:
    """Every third goes to Slack, as do those that only Slack can carry."""
    written = tuning if half == "tune" else reported
    both = (*written.REQUESTS, *written.PLANTED)
    return [replace(row, on_slack=row.on_slack or position % 3 == 0) for position, row in enumerate(both)]
