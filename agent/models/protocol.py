"""The seam between strategies and models: a request goes in, a completion comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from agent.types import Usage


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]  # a JSON schema
    optional: bool = field(default=False, compare=False)  # a request may go without it, rather than fail


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # as the model wrote them, which may not be valid JSON


@dataclass(frozen=True, slots=True)
class Native:
    """A provider's own fields of an assistant's turn. They go back unchanged, and only to the model that sent them."""

    model: str
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    images: tuple[str, ...] = ()  # data: URLs
    calls: tuple[ToolCall, ...] = ()  # an assistant's
    call_id: str = ""  # of the call whose result this is
    native: Native | None = None


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    temperature: float | None = None  # None leaves it to the model
    max_tokens: int | None = None  # for the visible reply; the client leaves a thinking model room on top
    prefill: str = ""  # how the reply should begin. Ignored where unsupported; otherwise part of the reply's text
    tools: tuple[ToolSpec, ...] = ()
    schema: Mapping[str, Any] | None = None  # of the JSON that is asked for; sent only where the profile says so
    # Told the whole visible text so far, whenever it grows or a retry begins it again. It must not block.
    on_text: Callable[[str], None] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # never cut off, free of thinking, and empty only beside tool calls
    usage: Usage  # including billed tries that were no use
    thinking: str = ""
    fallback: str | None = None  # the model that answered, when it was not the one that was asked
    calls: tuple[ToolCall, ...] = ()
    native: Native | None = None

    def as_message(self) -> Message:
        return Message("assistant", self.text, calls=self.calls, native=self.native)


class Model(Protocol):
    @property
    def name(self) -> str: ...

    async def complete(self, request: Request) -> Completion:
        """Raises ModelError; with Fault.NO_TOOLS if the request offers tools and this model takes none."""
        ...
