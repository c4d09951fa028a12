"""What one process has for finding things in documents: the embedder, the library and recent attachments' indexes.

Each part, and NumPy with it, is loaded when it is first wanted, so that a question without documents pays nothing.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from agent.errors import MulloverError
from agent.models.catalog import Models
from agent.models.profiles import EMBEDDED
from bots.service.background import background
from bots.settings import Settings, reveal

if TYPE_CHECKING:
    from agent.materials.links.fetching import Fetcher
    from agent.materials.passages.attached import RecentIndexes
    from agent.materials.passages.embedder import Embedder
    from bots.service.library.library import Library
    from storage.store import Store

# How long a question waits for a new attachment's vectors. A command that ends with its answer has no later chance.
PATIENCE_IN_CHAT = 20
PATIENCE_IN_TERMINAL = 300


class DocumentSearch:
    def __init__(self, settings: Settings, models: Models, announce: Callable[[str], None]) -> None:
        self._settings = settings
        self.announce = announce
        self.opens_links = settings.mullover_links
        self._models = models
        self._hosted = "" if settings.mullover_embedder in (EMBEDDED, "off") else settings.mullover_embedder
        if self._hosted and models.spec(self._hosted).embedded:
            raise MulloverError(
                "MULLOVER_EMBEDDER names a model with no address. Name one from models.toml, or set LLM_BASE_URL."
            )
        self._library: Library | None = None
        self._patience = PATIENCE_IN_TERMINAL
        self._opening = asyncio.Lock()
        self._parts = AsyncExitStack()

    @cached_property
    def embedder(self) -> "Embedder | None":
        if self._settings.mullover_embedder == "off":
            return None
        from agent.materials.passages.hosted import HostedEmbedder
        from agent.materials.passages.local import LocalEmbedder

        embedder = HostedEmbedder(self._models, self._hosted) if self._hosted else LocalEmbedder(self.announce)
        self._parts.push_async_callback(embedder.aclose)
        return embedder

    @cached_property
    def recent_indexes(self) -> "RecentIndexes":
        from agent.materials.passages.attached import RecentIndexes

        recent = RecentIndexes(self.embedder, self._patience)
        self._parts.push_async_callback(recent.aclose)
        return recent

    @cached_property
    def fetcher(self) -> "Fetcher":
        from agent.materials.links.fetching import Fetcher
        from agent.materials.links.guard import AddressGuard

        return Fetcher(AddressGuard(self._settings.mullover_link_hosts.replace(",", " ").split()))

    @property
    def has_library(self) -> bool:
        """False where there can be none, so that `ask` does not make a database just to find it empty."""
        settings = self._settings
        named = self._library or settings.mullover_library_dir or settings.database_url
        return bool(named) or (settings.mullover_data_dir / "mullover.db").exists()

    async def library(self) -> "Library":
        """Outside `serve`, the first call opens the database and reads what has changed in the folder."""
        async with self._opening:
            if self._library is None:
                from storage.sql.database import locate
                from storage.store import open_store

                data_dir = self._settings.mullover_data_dir
                opening = open_store(locate(data_dir, reveal(self._settings.database_url)), data_dir)
                self._library = self._library_in(await self._parts.enter_async_context(opening))
                if self._library.mirror:
                    try:
                        await self._library.mirror.catch_up()
                    except MulloverError as error:
                        self.announce(str(error))
            return self._library

    @asynccontextmanager
    async def serving(self, store: "Store", *, work: bool) -> AsyncIterator[None]:
        """Share a running bot's database, and with `work` keep the library indexed in the background."""
        self._library, self._patience = self._library_in(store), PATIENCE_IN_CHAT
        async with background(*([self._library.keep_up()] if work else [])):
            yield

    async def aclose(self) -> None:
        await self._parts.aclose()

    def _library_in(self, store: "Store") -> "Library":
        from bots.service.library.library import Library

        return Library(store, self.embedder, self._settings.mullover_library_dir, self.announce)
