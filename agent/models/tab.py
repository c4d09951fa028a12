"""Keeping count of what providers serve. A call that is cancelled returns nothing, yet it is billed."""

from contextvars import ContextVar
from typing import Self

from agent.types import Usage

_open: ContextVar[tuple["Tab", ...]] = ContextVar("tabs", default=())


class Tab:
    """Within its `with` block, `usage` adds up every try of every model call, however each ends."""

    def __init__(self) -> None:
        self.usage = Usage()

    def __enter__(self) -> Self:
        self._token = _open.set((*_open.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _open.reset(self._token)


def charge(usage: Usage) -> None:
    for tab in _open.get():
        tab.usage += usage
