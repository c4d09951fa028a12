"""The outside tools that an endpoint will not take. It refuses the whole request for one, so that one is withdrawn."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from agent.errors import Fault
from agent.models.protocol import Request, ToolSpec
from agent.models.wire.faults import Setback

log = logging.getLogger(__name__)

_PLACE = re.compile(r"(?:function_?declarations|tools)[\[./](\d{1,3})", re.IGNORECASE)
_PLAIN = ToolSpec("wait", "Do nothing", {"type": "object", "properties": {"why": {"type": "string"}}})

Takes = Callable[[Sequence[ToolSpec]], Awaitable[bool]]


class RefusedTools:
    def __init__(self, model: str) -> None:
        self._model = model
        self._learning = asyncio.Lock()
        self._known: list[ToolSpec] = []  # whole, so that a tool whose server mends it is offered again

    def left_out_of(self, request: Request) -> Request:
        return replace(request, tools=tuple(tool for tool in request.tools if tool not in self._known))

    async def learn(self, setback: Setback, request: Request, takes: Takes) -> None:
        optional = [tool for tool in request.tools if tool.optional]
        if setback.fault is not Fault.REJECTED or not optional:
            return
        async with self._learning:  # calls that set out together are refused together
            if self.left_out_of(request) != request:
                return
            tool = _pointed_at(setback.detail, request.tools) if setback.code == "tool_schema" else None
            if not tool and await takes([_PLAIN]):  # or else the refusal is of something other than a schema
                tool = await _first_refused(optional, takes)
            if tool:
                log.warning(
                    "%s refuses the schema of %s, so its requests go without that tool.", self._model, tool.name
                )
                self._known.append(tool)


def _pointed_at(refusal: str, tools: Sequence[ToolSpec]) -> ToolSpec | None:
    """The optional tool that a refusal names or numbers."""
    words, places = set(re.findall(r"[\w-]+", refusal)), _PLACE.findall(refusal)[-1:]
    named = [tool for tool in tools if tool.name in words]
    numbered = [tool for place, tool in enumerate(tools) if str(place) in places]
    return next((tool for tool in (*named, *numbered) if tool.optional), None)


async def _first_refused(tools: Sequence[ToolSpec], takes: Takes) -> ToolSpec | None:
    """Found by halves."""
    if not tools or await takes(tools):
        return None
    half = len(tools) // 2
    if not half:
        return tools[0]
    return await _first_refused(tools[:half], takes) or await _first_refused(tools[half:], takes)
