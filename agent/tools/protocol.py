"""The seam between strategies and search services."""

from typing import Protocol

from agent.types import Source


class Search(Protocol):
    async def search(self, query: str) -> list[Source]:
        """Raises SearchError."""
        ...
