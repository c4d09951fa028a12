"""Keeping count of what providers serve. A call that is cancelled returns nothing, yet it is billed."""

from contextvars import ContextVar
from typing import Self

from agent.types import Usage

_open: ContextVar[tuple["UsageCount", ...]] = ContextVar("usage_counts", default=())


class UsageCount:
    """Within its `with` block, `usage` adds up every try of every model call, however each ends."""

    def __init__(self) -> None:
        self.usage = Usage()

    def __enter__(self) -> Self:
        self._token = _open.set((*_open.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _open.reset(self._token)


def charge(usage: Usage) -> None:
    for served in _open.get():
        served.usage += usage
