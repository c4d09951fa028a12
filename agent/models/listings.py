"""What a provider's list of models says about their windows and whether they read images."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from agent.errors import Fault, ModelError
from agent.models.spec import ModelSpec
from agent.models.wire.client import Client
from agent.models.wire.metering import number_at

log = logging.getLogger(__name__)

FIELDS = ("window", "vision")
ASK_AGAIN_SECONDS = 300

# llama.cpp's `n_ctx_train` is not among these: it is what the model could take, and the server may give it far less.
_WINDOWS = (
    "loaded_context_length",
    "meta.n_ctx",  # llama.cpp
    "max_model_len",  # vLLM
    "top_provider.context_length",  # OpenRouter
    "context_length",
    "context_window",  # Groq
    "max_context_length",  # Mistral
    "max_input_tokens",
)
_LEAST_WINDOW = 512


class Listings:
    """Each endpoint is asked once, when a window is first needed, and again only if it could not be reached."""

    def __init__(self) -> None:
        self._entries: dict[str, dict[str, Any]] = {}
        self._fetches: dict[str, asyncio.Task[None]] = {}
        self._again_at: dict[str, float] = {}

    def applied(self, spec: ModelSpec) -> ModelSpec:
        """What the operator set comes first, then the list, then the profile."""
        entry = self._entries.get(spec.base_url, {}).get(spec.model)
        found = {"window": _window(entry), "vision": _vision(entry)} if entry else {}
        listed = {field: value for field, value in found.items() if value is not None and field not in spec.stated}
        return spec.model_copy(update=listed | {"listed": frozenset(listed)}) if listed else spec

    async def fetch(self, spec: ModelSpec, open_client: Callable[[ModelSpec], Awaitable[Client]]) -> None:
        if spec.embedded or spec.stated.issuperset(FIELDS):
            return
        address = spec.base_url
        if address in self._again_at and time.monotonic() > self._again_at[address]:
            del self._again_at[address], self._fetches[address]
        if address not in self._fetches:
            self._fetches[address] = asyncio.create_task(self._fetch(spec, open_client))
        await asyncio.shield(self._fetches[address])

    async def aclose(self) -> None:
        for fetch in self._fetches.values():
            fetch.cancel()
        await asyncio.gather(*self._fetches.values(), return_exceptions=True)

    async def _fetch(self, spec: ModelSpec, open_client: Callable[[ModelSpec], Awaitable[Client]]) -> None:
        try:
            listing = await (await open_client(spec)).listing()
        except ModelError as error:
            log.debug("No list of models: %s", error)
            if error.fault is Fault.UNAVAILABLE:
                self._again_at[spec.base_url] = time.monotonic() + ASK_AGAIN_SECONDS
            return
        match listing:
            case {"data": list(entries)} | list(entries):
                self._entries[spec.base_url] = {
                    str(entry.get("id")): entry for entry in entries if isinstance(entry, dict)
                }


def _window(entry: dict[str, Any]) -> int | None:
    window = number_at(entry, *_WINDOWS)
    return int(window) if window and window >= _LEAST_WINDOW else None


def _vision(entry: dict[str, Any]) -> bool | None:
    match entry:
        case {"architecture": {"input_modalities": list(inputs)}} | {"input_modalities": list(inputs)}:
            return "image" in inputs
        case {"capabilities": {"vision": bool(sees)}} | {"supports_vision": bool(sees)}:
            return sees
        case {"capabilities": list(abilities)} if "vision" in abilities or "multimodal" in abilities:
            return True
    return None
