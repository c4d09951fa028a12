"""The seams between strategies and what they use: tools that a model may call, and search services."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from agent.models.protocol import ToolSpec
from agent.steps import StepKind
from agent.tools.results import Deduction, ProgramResult
from agent.types import Attachment, KeptTable, Source


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str = ""  # for the model, which is also shown the sources
    failed: bool = False  # then `text` says why
    sources: tuple[Source, ...] = ()
    files: tuple[Attachment, ...] = ()  # made for the asker
    cut: bool = False  # part of what an outside tool found is missing
    exact: bool = True  # False for a program that ran on Monty, which can print what Python would not
    results: tuple[ProgramResult, ...] = ()  # that a program handed back
    deduction: Deduction | None = None  # that its results come from
    tables: tuple[KeptTable, ...] = ()  # that the caller's next programs find in `tables`


class Tool(Protocol):
    @property
    def spec(self) -> ToolSpec: ...

    @property
    def step(self) -> StepKind:
        """How a call shows in the trace and in the progress message."""
        ...

    async def __call__(self, arguments: Mapping[str, Any]) -> ToolResult:
        """The arguments are a model's, so they may be anything. A failure is a result, not an exception."""
        ...


class Search(Protocol):
    async def search(self, query: str) -> list[Source]:
        """Raises SearchError."""
        ...


def clipped(text: str, length: int) -> str:
    """Short enough for a prompt. The middle goes, since headings come first and results last."""
    if len(text) <= length:
        return text
    # Cut between lines where there are any: half a figure would read as another figure.
    head, tail = text[: length // 2], text[-length // 2 :]
    return "\n[… the middle is left out …]\n".join((head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail))
