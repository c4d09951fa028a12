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
class Volume:
    entry: ListedDocument
    contents: Contents
    index: Index
    wait_until: float = 0.0
    embedding: asyncio.Task[None] | None = None


class Volumes:
    """What this process indexed lately, so that a follow-up question finds the work done."""

    def __init__(self, embedder: Embedder | None, patience: float) -> None:
        self._embedder = embedder
        self._patience = patience  # seconds that a question waits for a new document's vectors
        self._numbers = count()
        self._recent: OrderedDict[tuple[str, str, str], Volume] = OrderedDict()

    async def open(self, attachment: Attachment, files: Files) -> Volume:
        """Raises Unreadable or FileNotFoundError."""
        key = attachment.id, attachment.name, attachment.url
        if key not in self._recent:
            entry = ListedDocument(next(self._numbers), attachment.name, attachment.url)
            contents = await asyncio.to_thread(contents_of, await document_of(attachment, files))
            index = await asyncio.to_thread(index_of, entry.number, entry.name, contents)
            self._recent.setdefault(key, Volume(entry, contents, index))
        self._recent.move_to_end(key)
        volume = self._recent[key]
        now = asyncio.get_running_loop().time()
        due = not volume.embedding or (volume.embedding.done() and now > volume.wait_until + RETRY_SECONDS)
        if self._embedder and due and len(volume.contents.parts) > 1 and not volume.index.vectors:
            volume.wait_until = now + self._patience
            volume.embedding = asyncio.create_task(_embed(volume, self._embedder))
        while len(self._recent) > 1 and sum(len(kept.contents.parts) for kept in self._recent.values()) > KEPT_PARTS:
            if embedding := self._recent.popitem(last=False)[1].embedding:
                embedding.cancel()
        return volume

    async def aclose(self) -> None:
        embeddings = [volume.embedding for volume in self._recent.values() if volume.embedding]
        for embedding in embeddings:
            embedding.cancel()
        await asyncio.gather(*embeddings, return_exceptions=True)


async def _embed(volume: Volume, embedder: Embedder) -> None:
    try:
        volume.index = volume.index.with_vectors(await vectors_of(volume.contents, embedder))
    except NoEmbedder as error:
        log.warning("Searching by words alone. %s", error)


@dataclass
class AttachedDocuments:
    volumes: Volumes
    files: Files
    attachments: list[Attachment]  # a link that is opened later joins them
    in_view: bool = field(default=True, init=False)
    _open: dict[int, Volume] = field(default_factory=dict, init=False)

    async def catalogue(self) -> Catalogue:
        volumes = []
        for attachment in list(self.attachments):
            try:
                volumes.append(await self.volumes.open(attachment, self.files))
            except (Unreadable, FileNotFoundError) as error:  # it was read once, but its sender may have erased it
                log.warning("An attachment could not be searched: %s", type(error).__name__)
        for volume in volumes:
            self._open[volume.entry.number] = volume
            if volume.embedding:
                patience = max(volume.wait_until - asyncio.get_running_loop().time(), 0)
                await asyncio.wait([volume.embedding], timeout=patience)
        return Catalogue([volume.entry for volume in volumes], [volume.index for volume in volumes])

    async def part(self, hit: Hit) -> Part:
        return self._open[hit.document].contents.parts[hit.place]

    async def contents(self, entry: ListedDocument) -> Contents:
        return self._open[entry.number].contents
