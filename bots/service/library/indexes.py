"""The library as a search sees it. Indexes are held in memory, and read again only as far as they have changed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.materials.passages.contents import Contents, Part
from agent.materials.passages.corpus import Catalogue, ListedDocument
from agent.materials.passages.index import Index, Vectors, merged
from agent.materials.passages.ranking import Hit
from storage.documents import Documents, StoredDocument
from storage.sql.database import Row

STACK_PAGES = 2000
STACK_DOCUMENTS = 200
KEPT_PARTS = 150_000  # in the scopes that were searched last

_Key = tuple[int, str | None]  # a document, and the embedder of its vectors


@dataclass(frozen=True, slots=True)
class _Stack:
    """Several documents under one index."""

    keys: frozenset[_Key]
    index: Index
    full: bool


@dataclass(slots=True)
class _Scope:
    version: tuple[int, ...] | None = None
    entries: Sequence[ListedDocument] = ()
    stacks: Sequence[_Stack] = ()
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)


class Catalogues:
    def __init__(self, documents: Documents, embedder: str) -> None:
        self._documents = documents
        self._embedder = embedder
        self._scopes: dict[str, _Scope] = {}  # the last that was searched comes last

    async def of(self, name: str) -> Catalogue:
        if not (version := await self._documents.version(name, self._embedder)):
            self._scopes.pop(name, None)
            return Catalogue()
        scope = self._scopes[name] = self._scopes.pop(name, _Scope())
        async with scope.loading:
            if scope.version != version:
                listed = await self._documents.in_scope(name)
                scope.stacks = await self._stacked(listed, scope.stacks)
                scope.version, scope.entries = version, [ListedDocument(each.id, each.name) for each in listed]
                self._make_room()
        return Catalogue(scope.entries, [stack.index for stack in scope.stacks])

    async def _stacked(self, listed: Sequence[StoredDocument], earlier: Sequence[_Stack]) -> list[_Stack]:
        current = {(each.id, each.embedder) for each in listed}
        stacks = [stack for stack in earlier if stack.full and stack.keys <= current]
        held = {number for stack in stacks for number, _ in stack.keys}
        missing = [each for each in listed if each.id not in held]
        pile: list[StoredDocument] = []
        for document in missing:
            pile.append(document)
            full = len(pile) >= STACK_DOCUMENTS or sum(each.pages or 10 for each in pile) >= STACK_PAGES
            if full or document is missing[-1]:
                if rows := await self._documents.indexes([each.id for each in pile]):
                    keys = frozenset((row.document, row.embedder) for row in rows)
                    stacks.append(_Stack(keys, await asyncio.to_thread(self._merged, rows), full))
                pile = []
        return stacks

    def _merged(self, rows: Sequence[Row]) -> Index:
        def vectors(row: Row) -> Vectors | None:
            return Vectors.from_bytes(row.vectors) if row.vectors and row.embedder == self._embedder else None

        rows = sorted(rows, key=lambda row: row.document)
        return merged([Index.from_bytes(row.document, row.words).with_vectors(vectors(row)) for row in rows])

    def _make_room(self) -> None:
        def size() -> int:
            return sum(len(stack.index.documents) for scope in self._scopes.values() for stack in scope.stacks)

        while len(self._scopes) > 2 and size() > KEPT_PARTS:
            del self._scopes[next(iter(self._scopes))]


@dataclass(frozen=True)
class LibraryCorpus:
    """All that one chat may see. A search has no other way to a document, so nothing else can reach that chat."""

    documents: Documents
    catalogues: Catalogues
    scopes: Sequence[str]
    in_view = False

    async def catalogue(self) -> Catalogue:
        found = [await self.catalogues.of(scope) for scope in self.scopes]
        entries = [entry for catalogue in found for entry in catalogue.entries]
        return Catalogue(entries, [index for catalogue in found for index in catalogue.indexes])

    async def part(self, hit: Hit) -> Part | None:
        return await self.documents.part(hit.document, hit.place)

    async def contents(self, entry: ListedDocument) -> Contents | None:
        return await self.documents.contents(entry.number)
