"""The library of one installation, and the work on it that nobody waits for."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.materials.documents.printed.scans import can_read_scans, watching_scans
from agent.materials.documents.types import READER
from agent.materials.passages.embedder import Embedder, NoEmbedder
from agent.materials.passages.embedding import vectors_of
from agent.materials.unreadable import Unreadable
from bots.service.audience import NO_CHAT, Audience
from bots.service.background import every
from bots.service.library.adding import read_again
from bots.service.library.folder import Mirror
from bots.service.library.indexes import Catalogues, LibraryCorpus
from storage.documents import EVERYONE, StoredDocument
from storage.sql.locks import open_locks
from storage.store import Store

log = logging.getLogger(__name__)

FOLDER_SECONDS = 10
READING_SECONDS = 5
EMBEDDING_SECONDS = 5
RETRY_SECONDS = 300
PROGRESS_STEP = 0.05

Watcher = Callable[[StoredDocument, float], None]


class _Removed(Exception):
    """The document went while it was being read, or its vectors made."""


class Library:
    def __init__(
        self, store: Store, embedder: Embedder | None, folder: Path | None, announce: Callable[[str], None]
    ) -> None:
        self.documents = store.documents
        self.embedder_name = embedder.name if embedder else ""
        self.mirror = Mirror(folder, store.documents, announce) if folder else None
        self._database = store.database
        self._embedder = embedder
        self._catalogues = Catalogues(store.documents, self.embedder_name)
        self._unreadable: set[int] = set()  # they serve as they are, and get another try at the next start

    async def corpus(self, audience: Audience = NO_CHAT) -> LibraryCorpus | None:
        """What was kept for their chat and for everyone, as far as they may see it. None if that is nothing."""
        scopes = filter(audience.may_see, (audience.chat, EVERYONE))
        stocked = [scope for scope in scopes if await self.documents.version(scope, self.embedder_name)]
        return LibraryCorpus(self.documents, self._catalogues, stocked) if stocked else None

    def is_mirrored(self, document: StoredDocument | None) -> bool:
        """Then only the folder may change it."""
        return bool(self.mirror and document and document.in_folder)

    async def keep_up(self) -> None:
        """Until cancelled."""
        chores = [every(EMBEDDING_SECONDS, self._embed_or_wait, first_after=0)] if self._embedder else []
        chores += [every(FOLDER_SECONDS, self.mirror.catch_up, first_after=0)] if self.mirror else []
        await asyncio.gather(every(READING_SECONDS, self.read_again), *chores)

    async def read_again(self, watcher: Watcher = lambda document, progress: None) -> None:
        """Read the scans that wait, and what an earlier version read, unless another process is at it."""
        if not await self._next_to_read():
            return
        async with aclosing(open_locks(self._database)) as locks:
            if await locks.hold("reading"):
                while document := await self._next_to_read():
                    await self._read_again(document, watcher)

    async def _next_to_read(self) -> StoredDocument | None:
        due = await self.documents.to_read_again(READER, with_scans=can_read_scans())
        possible = (each for each in due if each.id not in self._unreadable and (self.mirror or not each.in_folder))
        return min(possible, key=lambda each: each.scans, default=None)

    async def _read_again(self, document: StoredDocument, watcher: Watcher) -> None:
        async def advance(done: int, count: int) -> None:
            watcher(document, done / count)
            if not await self.documents.advance(document.id, scans_read=done):
                raise _Removed

        try:
            mirror = self.mirror if document.in_folder else None
            path = await (mirror.path_of(document.name) if mirror else self.documents.original(document))
            with watching_scans(advance), TemporaryDirectory(prefix="mullover-") as folder:
                # A long scan outlasts a stored file's copy, and the folder's file may change.
                copy = await asyncio.to_thread(shutil.copyfile, path, Path(folder, "copy"))
                await read_again(self.documents, document, copy)
        except (_Removed, Unreadable, OSError) as error:
            self._unreadable.add(document.id)
            log.info("Document %d was not read again: %s", document.id, type(error).__name__)

    async def embed(self, watcher: Watcher = lambda document, progress: None) -> bool:
        """Make the vectors that are missing. False if another process is at it. Raises NoEmbedder."""
        if not self._embedder or not await self.documents.without_vectors(self.embedder_name):
            return True
        async with aclosing(open_locks(self._database)) as locks:
            if not await locks.hold("embedding"):
                return False
            while waiting := await self.documents.without_vectors(self.embedder_name):
                await self._embed(min(waiting, key=lambda each: each.pages or 0), self._embedder, watcher)
        return True

    async def _embed_or_wait(self) -> None:
        try:
            await self.embed()
        except NoEmbedder as error:
            log.warning("The library is searched by words alone for now. %s", error)
            await asyncio.sleep(RETRY_SECONDS)

    async def _embed(self, document: StoredDocument, embedder: Embedder, watcher: Watcher) -> None:
        stored = 0.0

        async def advance(progress: float) -> None:
            nonlocal stored
            watcher(document, progress)
            if progress >= stored + PROGRESS_STEP:
                stored = progress
                if not await self.documents.advance(document.id, progress=progress):
                    raise _Removed

        if contents := await self.documents.contents(document.id):
            try:
                vectors = await vectors_of(contents, embedder, advance)
            except _Removed:
                return
            await self.documents.set_vectors(document.id, embedder.name, vectors.to_bytes() if vectors else None)
            log.info("Indexed document %d by meaning.", document.id)
