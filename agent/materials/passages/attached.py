"""The long documents of one conversation, attached or opened from links. They are indexed in memory."""

import asyncio
import logging
from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import count

from agent.materials.documents import document_of
from agent.materials.files import Files
from agent.materials.passages.contents import Contents, Part
from agent.materials.passages.corpus import Catalogue, ListedDocument
from agent.materials.passages.cutting import contents_of
from agent.materials.passages.embedder import Embedder, NoEmbedder
from agent.materials.passages.embedding import vectors_of
from agent.materials.passages.index import Index, index_of
from agent.materials.passages.ranking import Hit
from agent.materials.unreadable import Unreadable
from agent.types import Attachment

log = logging.getLogger(__name__)

RETRY_SECONDS = 300
KEPT_PARTS = 10_000


@dataclass(slots=True)
class IndexedAttachment:
    entry: ListedDocument
    contents: Contents
    index: Index
    wait_until: float = 0.0
    embedding: asyncio.Task[None] | None = None


class RecentIndexes:
    """What this process indexed lately, so that a follow-up question finds the work done."""

    def __init__(self, embedder: Embedder | None, patience: float) -> None:
        self._embedder = embedder
        self._patience = patience  # seconds that a question waits for a new document's vectors
        self._numbers = count()
        self._recent: OrderedDict[tuple[str, str, str], IndexedAttachment] = OrderedDict()

    async def open(self, attachment: Attachment, files: Files) -> IndexedAttachment:
        """Raises Unreadable or FileNotFoundError."""
        key = attachment.id, attachment.name, attachment.url
        if key not in self._recent:
            entry = ListedDocument(next(self._numbers), attachment.name, attachment.url)
            contents = await asyncio.to_thread(contents_of, await document_of(attachment, files))
            index = await asyncio.to_thread(index_of, entry.number, entry.name, contents)
            self._recent.setdefault(key, IndexedAttachment(entry, contents, index))
        self._recent.move_to_end(key)
        indexed = self._recent[key]
        now = asyncio.get_running_loop().time()
        due = not indexed.embedding or (indexed.embedding.done() and now > indexed.wait_until + RETRY_SECONDS)
        if self._embedder and due and len(indexed.contents.parts) > 1 and not indexed.index.vectors:
            indexed.wait_until = now + self._patience
            indexed.embedding = asyncio.create_task(_embed(indexed, self._embedder))
        while len(self._recent) > 1 and sum(len(kept.contents.parts) for kept in self._recent.values()) > KEPT_PARTS:
            if embedding := self._recent.popitem(last=False)[1].embedding:
                embedding.cancel()
        return indexed

    async def aclose(self) -> None:
        embeddings = [indexed.embedding for indexed in self._recent.values() if indexed.embedding]
        for embedding in embeddings:
            embedding.cancel()
        await asyncio.gather(*embeddings, return_exceptions=True)


async def _embed(indexed: IndexedAttachment, embedder: Embedder) -> None:
    try:
        indexed.index = indexed.index.with_vectors(await vectors_of(indexed.contents, embedder))
    except NoEmbedder as error:
        log.warning("Searching by words alone. %s", error)


@dataclass
class AttachedDocuments:
    recent_indexes: RecentIndexes
    files: Files
    attachments: list[Attachment]  # a link that is opened later joins them
    in_view: bool = field(default=True, init=False)
    _open: dict[int, IndexedAttachment] = field(default_factory=dict, init=False)

    async def catalogue(self) -> Catalogue:
        opened = []
        for attachment in list(self.attachments):
            try:
                opened.append(await self.recent_indexes.open(attachment, self.files))
            except (Unreadable, FileNotFoundError) as error:  # it was read once, but its sender may have erased it
                log.warning("An attachment could not be searched: %s", type(error).__name__)
        for indexed in opened:
            self._open[indexed.entry.number] = indexed
            if indexed.embedding:
                patience = max(indexed.wait_until - asyncio.get_running_loop().time(), 0)
                await asyncio.wait([indexed.embedding], timeout=patience)
        return Catalogue([indexed.entry for indexed in opened], [indexed.index for indexed in opened])

    async def part(self, hit: Hit) -> Part:
        return self._open[hit.document].contents.parts[hit.place]

    async def contents(self, entry: ListedDocument) -> Contents:
        return self._open[entry.number].contents
