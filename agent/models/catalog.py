"""The models that this process can call, opened on first use."""

import asyncio
import importlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count
from pathlib import Path

from agent.errors import Fault, ModelError
from agent.models.configuration import Configuration
from agent.models.embedded.model import EmbeddedModel
from agent.models.fallback import WithFallback
from agent.models.listings import Listings
from agent.models.panel import InTurn, panel_of
from agent.models.profiles import PROFILES, provider_at
from agent.models.protocol import Model
from agent.models.spec import ModelSpec
from agent.models.wire.client import Client
from agent.system.proxy import passwords_in

log = logging.getLogger(__name__)


class Models:
    def __init__(
        self,
        default: Mapping[str, object],
        file: Path | None,
        environment: Mapping[str, str],
        *,
        fallback: str | None = None,
        question_seconds: float = 600,
        announce: Callable[[str], None] = log.info,
    ) -> None:
        # A call is given up in time to say why, or for the fallback to answer.
        patience = question_seconds * (0.6 if fallback else 0.95)
        self._configuration = Configuration(default, file, environment, patience)
        self._listings = Listings()
        self._fallback = self.spec(fallback) if fallback else None
        self._announce = announce
        self._given_key = str(default.get("api_key") or "")
        self._proxies = [value for name, value in environment.items() if name.lower().endswith("_proxy")]
        self._opened: dict[str, Client | EmbeddedModel] = {}
        self._guarded: dict[str, WithFallback] = {}
        self._turns: defaultdict[str, Iterator[int]] = defaultdict(count)

    def spec(self, name: str | None = None) -> ModelSpec:
        """The default model, one from models.toml, or else the model with this id on the default endpoint.

        `a+b` is a panel of such models.
        """
        return panel_of([self._listings.applied(member) for member in self._configuration.members(name)])

    async def described(self, name: str | None = None) -> ModelSpec:
        """The spec, once the provider's list of models has had its say on `window` and `vision`."""
        for member in self._configuration.members(name):
            await self._listings.fetch(member, self._client)
        return self.spec(name)

    @property
    def names(self) -> list[str]:
        return list(self._configuration.named)

    @property
    def secrets(self) -> list[str]:
        specs = [*self.spec().members, *self._configuration.named.values()]
        keys = [spec.api_key.get_secret_value() for spec in specs if spec.api_key]
        passwords = passwords_in(*self._proxies, *(url for spec in specs for url in (spec.proxy, spec.base_url)))
        return sorted({self._given_key, *keys, *passwords} - {""})

    async def open(self, name: str | None = None, *, fallback: bool = True) -> Model:
        spec = self.spec(name)
        if spec.panel:
            return self._in_turn(spec, await self.open_members(name, fallback=fallback))
        model = await self._open(spec)
        if not fallback or self._fallback is None or self._fallback.name == spec.name:
            return model
        require_key(self._fallback)  # better said now than during an outage
        return self._guarded.setdefault(spec.name, WithFallback(model, partial(self._open, self._fallback)))

    async def open_members(self, name: str | None = None, *, fallback: bool = True) -> list[Model]:
        return [await self.open(member.name, fallback=fallback) for member in self.spec(name).members]

    async def client(self, name: str) -> Client:
        """For a route other than chat, at the address of the model with this name."""
        return await self._client(self.spec(name).members[0])

    async def aclose(self) -> None:
        await self._listings.aclose()
        self._guarded.clear()
        while self._opened:
            await self._opened.popitem()[1].aclose()

    async def _open(self, spec: ModelSpec) -> Model:
        if spec.panel:
            return self._in_turn(spec, [await self._open(member) for member in spec.panel])
        await self._client(spec)
        return self._opened[spec.name]

    def _in_turn(self, spec: ModelSpec, members: list[Model]) -> Model:
        return InTurn(spec.name, members, self._turns[spec.name])

    async def _client(self, spec: ModelSpec) -> Client:
        require_key(spec)
        if not self._opened:  # importing the SDK would stall the event loop
            await asyncio.to_thread(importlib.import_module, "agent.models.wire.endpoint")
        if spec.name not in self._opened:
            self._opened[spec.name] = (
                EmbeddedModel(spec, self._announce) if spec.embedded else Client(spec, self._listings.applied)
            )
        model = self._opened[spec.name]
        return await model.start() if isinstance(model, EmbeddedModel) else model


def require_key(spec: ModelSpec) -> None:
    for member in spec.members:
        hosted = "key_variable" in PROFILES.get(provider_at(member.base_url) or "", {})
        if hosted and not member.api_key:
            raise ModelError(Fault.KEY, f"The model {member.name} needs a key. Set {member.key_variable}.")
