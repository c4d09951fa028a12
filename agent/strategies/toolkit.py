"""What a strategy is given to work with."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agent.answers.compare import Comparer
from agent.materials.files import Files
from agent.models.protocol import Model
from agent.tools.protocol import Search, Tool, ToolResult
from agent.tools.sandbox import Sandbox


@dataclass(frozen=True)
class Budget:
    """The most that one question may spend."""

    calls: int = 40
    tokens: int = 200_000
    seconds: float = 600
    attempts: int = 10  # of `reflect`


@dataclass(frozen=True)
class Toolkit:
    model: Model
    checker: Model  # writes the programs and the reviews
    sandbox: Sandbox
    comparer: Comparer
    search: Search | None = None
    budget: Budget = Budget()
    panel: tuple[Model, ...] = ()  # further models, which take their turns after `model`
    offered: tuple[Tool, ...] = ()  # what the model may call for this question
    call: Callable[[Tool, Mapping[str, Any]], Awaitable[ToolResult]] = lambda tool, arguments: tool(arguments)
    files: Files | None = None  # where attachments lie, and where the files that programs make are kept
    window: int = 32_768  # the checker's, in tokens
    settles: bool = True  # the checker can tell which of two workings is mistaken
    person: str = ""  # who asks, so that their slow programs hold up nobody else's
