"""The seam between strategies and models: a request goes in, a completion comes out."""

from dataclasses import dataclass
from typing import Literal, Protocol

from agent.types import Usage


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str
    images: tuple[str, ...] = ()  # data: URLs


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    temperature: float | None = None  # None leaves it to the model
    max_tokens: int | None = None  # for the visible reply; the client leaves a thinking model room on top
    prefill: str = ""  # how the reply should begin. Ignored where unsupported; otherwise part of the reply's text


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # never empty, never cut off, and free of thinking
    usage: Usage  # including billed tries that were no use
    thinking: str = ""
    fallback: str | None = None  # the model that answered, when it was not the one that was asked


class Model(Protocol):
    @property
    def name(self) -> str: ...

    async def complete(self, request: Request) -> Completion:
        """Raises ModelError."""
        ...
