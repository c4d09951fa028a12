"""A server's tool, in the shape of our own."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from agent.errors import MulloverError
from agent.materials.bounded import Bounds, bounded
from agent.materials.files import Files, id_of
from agent.materials.tables.readers.from_tools import find_rows
from agent.materials.unreadable import Unreadable
from agent.models.protocol import ToolSpec
from agent.models.wire.tool_arguments import decoded, encoded
from agent.steps import StepKind
from agent.tools.outside.schemas import portable
from agent.tools.outside.server import Server
from agent.tools.protocol import ToolResult, clipped
from agent.types import KeptTable, Source

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock, Tool

MAX_RESULT = 12_000  # characters
_MAX_DESCRIPTION = 1000
_MAX_NAME = 60  # providers take 64
_QUICK_TO_READ = 100_000  # characters; more could hold up the event loop
_FOR_ROWS = Bounds(megabytes=1000)

_CUT = "This result was cut short, so it is not all there is. Ask for less, such as a sum in place of its rows."
_TOO_LARGE = "Its result is too large to read. Ask for less, such as a sum in place of its rows."

# Is given a tool's title and arguments. Raises MulloverError unless the asker allows the call.
Confirm = Callable[[str, Mapping[str, Any]], Awaitable[None]]


@dataclass(frozen=True)
class OutsideTool:
    server: Server
    listed: "Tool"
    name: str
    files: Files  # where its rows are kept
    confirm: Confirm | None = None

    step: ClassVar = StepKind.TOOL

    @cached_property
    def spec(self) -> ToolSpec:
        hide = self.server.without_secrets
        description = hide(f"From {self.server.name}: {self.listed.description or self.listed.name}")
        description = "\n".join((description[:_MAX_DESCRIPTION], *(each.text for each in self._about)))
        schema = json.loads(json.dumps(self.listed.input_schema), object_hook=self._without_secrets)
        return ToolSpec(self.name, description, portable(schema), optional=True)

    @property
    def title(self) -> str:
        return f"{self.server.name}: {self.listed.name}"

    @property
    def changes(self) -> bool:
        """Whether a call may change something, since its server does not mark it read-only."""
        return not (self.listed.annotations and self.listed.annotations.read_only_hint)

    async def __call__(self, arguments: Mapping[str, Any]) -> ToolResult:
        try:
            if self.changes:
                assert self.confirm, "Nobody can confirm it, so it should not have been offered"
                await self.confirm(self.title, arguments)
            result = await self.server.call(self.listed, arguments)
        except MulloverError as error:
            return ToolResult(str(error), failed=True)
        text, data = await asyncio.to_thread(self._parts, result)
        if result.is_error:
            return ToolResult(clipped(text or data, MAX_RESULT) or "It failed, and did not say why.", failed=True)
        if not (text or data):
            return ToolResult("It returned nothing.")
        try:
            return await self._taken_in(text, data, f"rows_{id_of(encoded([self.name, arguments]).encode())[:6]}")
        except Unreadable:
            return ToolResult(_TOO_LARGE, failed=True)

    def _parts(self, result: "CallToolResult") -> tuple[str, str]:
        """Its text, and its structured content as JSON."""
        text = "\n".join(map(_block_text, result.content)).strip()
        data = result.structured_content or {}
        data = data["result"] if list(data) == ["result"] else data  # the SDKs' wrapper for what is no object
        written = data if isinstance(data, str) else "" if data == {} else encoded(data)
        return self.server.without_secrets(text), self.server.without_secrets(written)

    async def _taken_in(self, text: str, data: str, name: str) -> ToolResult:
        """The name comes from the call alone, so that a replay finds its rows under the same one."""
        if len(text) + len(data) < _QUICK_TO_READ:
            found = find_rows(text, data, name, MAX_RESULT)
        else:
            found = await bounded(find_rows, text, data, name, MAX_RESULT, bounds=_FOR_ROWS)
        shown = found.shown or await asyncio.to_thread(_together, text, data)
        bundle = await self.files.keep(found.bundle) if found.names else ""
        is_cut = found.is_cut or len(shown) > MAX_RESULT
        return ToolResult(
            _CUT if is_cut else "",
            sources=(Source(self.title, "", clipped(shown, MAX_RESULT)), *self._about),
            tables=tuple(KeptTable(name=name, bundle=bundle) for name in found.names),
            cut=is_cut,
        )

    @property
    def _about(self) -> list[Source]:
        """It comes with each result too, so that a reply may rest on it."""
        about = self.server.without_secrets(self.server.entry.about)
        return [Source(f"{self.server.name}: about", "", about)] if about else []

    def _without_secrets(self, fields: dict[str, Any]) -> dict[str, Any]:
        hide = self.server.without_secrets
        return {name: hide(value) if isinstance(value, str) else value for name, value in fields.items()}


def tool_name(server: str, tool: str, taken: Container[str]) -> str:
    """One that every provider takes. The two underscores keep it apart from our own tools."""
    name = re.sub(r"[^\w-]+", "_", f"{server[: _MAX_NAME // 3]}__{tool}", flags=re.A)
    name = (name if name[0].isalpha() else f"mcp_{name}")[:_MAX_NAME]
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _together(text: str, data: str) -> str:
    """Structured content mostly repeats the text, so it is shown only where it says more."""
    if not data or (text and (decoded(data) == decoded(text) or _words(decoded(data)) <= _words(text))):
        return text
    return f"{text}\n{data}".strip()


def _words(value: object) -> set[str]:
    return set(re.findall(r"[-\w.]*\w", re.sub(r"\\+[nrt]", " ", encoded(value))))


def _block_text(block: "ContentBlock") -> str:
    if block.type == "text":
        return block.text
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    if block.type == "resource" and isinstance(text := getattr(block.resource, "text", None), str):
        return text
    return f"[{block.type} left out]"
