"""The seam between the tools and wherever documents are kept, and a search across such places."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Protocol

from agent.materials.passages.contents import Contents, Part
from agent.materials.passages.embedder import Embedder, embed_promptly
from agent.materials.passages.index import Index
from agent.materials.passages.ranking import Hit, Ranking, rank
from agent.materials.passages.terms import is_small_talk
from agent.types import Source

LONGEST_QUERY = 2000  # characters

# A query that names no document has to do with a library if a part holds this share of its words, or comes this close.
ENOUGH_COVERAGE = 0.4
ENOUGH_CLOSENESS = 0.5


@dataclass(frozen=True, slots=True)
class ListedDocument:
    number: int
    name: str
    url: str = ""


@dataclass(frozen=True, slots=True)
class Catalogue:
    entries: Sequence[ListedDocument] = ()
    indexes: Sequence[Index] = ()


class Corpus(Protocol):
    @property
    def in_view(self) -> bool:
        """Whether its documents were brought into the conversation, so that any question may be about them."""
        ...

    async def catalogue(self) -> Catalogue: ...

    async def part(self, hit: Hit) -> Part | None:
        """None if its document has just been removed."""
        ...

    async def contents(self, entry: ListedDocument) -> Contents | None: ...


@dataclass(frozen=True, slots=True)
class SearchResults:
    sources: list[Source]  # whole parts, best first
    searched: list[ListedDocument]


async def search(
    corpora: Sequence[Corpus], query: str, embedder: Embedder | None, limit: int, *, choosy: bool = True
) -> SearchResults:
    """The corpora take turns. If `choosy`, one that is not in view gives nothing for a query unrelated to it."""
    if len(query) > LONGEST_QUERY:  # what is asked stands before or after what was pasted
        query = f"{query[-LONGEST_QUERY // 8 :]} {query[: LONGEST_QUERY * 7 // 8]}"
    catalogues = [(corpus, catalogue) for corpus in corpora if (catalogue := await corpus.catalogue()).indexes]
    has_vectors = any(index.vectors for _, catalogue in catalogues for index in catalogue.indexes)
    vectors = await embed_promptly(embedder, [query]) if has_vectors and query.strip() else None

    turns = []
    for corpus, catalogue in catalogues:
        ranking = await asyncio.to_thread(
            rank, catalogue.indexes, query, None if vectors is None else vectors[0], limit
        )
        entries = {entry.number: entry for entry in catalogue.entries}
        if corpus.in_view:  # as for "summarise this", where no word matches
            hits = list(dict.fromkeys([*ranking.hits, *(Hit(number, 0) for number in entries)]))
        else:
            hits = ranking.hits if not choosy or is_related(query, ranking, embedder.floor if embedder else 0) else []
        turns.append([(corpus, entries[hit.document], hit) for hit in hits])

    sources: list[Source] = []
    for corpus, entry, hit in filter(None, chain.from_iterable(zip_longest(*turns))):
        if len(sources) < limit and (part := await corpus.part(hit)) and part.text:
            source = Source(entry.name, entry.url, part.text, part.page)
            sources += [] if source in sources else [source]
    return SearchResults(sources, [entry for _, catalogue in catalogues for entry in catalogue.entries])


def is_related(query: str, ranking: Ranking, floor: float) -> bool:
    near = ranking.coverage >= ENOUGH_COVERAGE or ranking.closeness >= floor + ENOUGH_CLOSENESS * (1 - floor)
    return (near or ranking.names_a_document) and not is_small_talk(query)
