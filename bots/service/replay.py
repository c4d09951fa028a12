"""Storing each finished call, so that a strategy that runs again after a crash gets those calls back for free."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from agent.models.protocol import Completion, Model, Request
from agent.models.usage_count import UsageCount
from agent.strategies import Toolkit
from agent.tools.protocol import Search, Tool, ToolResult
from agent.types import Source, Usage
from bots.service import metrics
from bots.service.replay_keys import ReplayKeys
from storage.calls import Calls

_COMPLETION = TypeAdapter(Completion)
_SOURCES = TypeAdapter(list[Source])
_TOOL_RESULT = TypeAdapter(ToolResult)


class Replay:
    """The calls of one question or eval item. `earlier` is what `Calls.results` holds for it."""

    def __init__(self, calls: Calls, owner: str, earlier: Mapping[str, Any], person: str | None = None) -> None:
        self._calls = calls
        self._owner = owner
        self._earlier = earlier
        self._person = person
        self._keys = ReplayKeys()

    async def complete(self, model: Model, request: Request) -> Completion:
        key = self._keys.next("model", model.name, request)
        if key in self._earlier:
            completion = _COMPLETION.validate_python(self._earlier[key])
            if request.on_text and completion.text:
                request.on_text(completion.text)
            return completion
        try:
            with UsageCount() as served:
                completion = await model.complete(request)
        except BaseException:
            if served.usage.calls:  # it failed or was cut short, and is billed all the same
                await asyncio.shield(self._record(key, None, served.usage))
            raise
        await self._record(key, _COMPLETION.dump_python(completion), completion.usage)
        return completion

    async def search(self, search: Search, query: str) -> list[Source]:
        """Other results would change every prompt after them, so searches are replayed too."""
        key = self._keys.next("search", "search", query)
        if key in self._earlier:
            return _SOURCES.validate_python(self._earlier[key])
        sources = await search.search(query)
        await self._record(key, _SOURCES.dump_python(sources), Usage())
        return sources

    async def call(self, tool: Tool, arguments: Mapping[str, Any]) -> ToolResult:
        """An outside tool may change something, and a program may print something else the second time."""
        key = self._keys.next("tool", tool.spec.name, arguments)
        if key in self._earlier:
            return _TOOL_RESULT.validate_python(self._earlier[key])
        result = await tool(arguments)
        await self._record(key, _TOOL_RESULT.dump_python(result), Usage())
        return result

    async def _record(self, key: str, result: object, usage: Usage) -> None:
        metrics.count_usage(usage)
        await self._calls.record(self._owner, key, result, self._person, usage)


@dataclass(frozen=True)
class ReplayedModel:
    model: Model
    replay: Replay

    @property
    def name(self) -> str:
        return self.model.name

    async def complete(self, request: Request) -> Completion:
        return await self.replay.complete(self.model, request)


@dataclass(frozen=True)
class ReplayedSearch:
    service: Search
    replay: Replay

    async def search(self, query: str) -> list[Source]:
        return await self.replay.search(self.service, query)


def replayed(toolkit: Toolkit, replay: Replay) -> Toolkit:
    return replace(
        toolkit,
        model=ReplayedModel(toolkit.model, replay),
        checker=ReplayedModel(toolkit.checker, replay),
        panel=tuple(ReplayedModel(member, replay) for member in toolkit.panel),
        call=replay.call,
        search=ReplayedSearch(toolkit.search, replay) if toolkit.search else None,
    )
