"""What a search runs through: a few arrays, the same for an attachment and for a library on either database."""

import io
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.materials.passages.contents import Contents
from agent.materials.passages.gists import openings, row_labels
from agent.materials.passages.terms import pairs_in, terms_in

# A term counts apart in each of these fields, which are told apart by a mark before it.
BODY, OPENING, HEADINGS, ROWS, NAME = "", "^", "#", "|", "@"
WEIGHT_UNIT = 100

_SATURATION, _LENGTH_EFFECT = 1.2, 0.75  # BM25's usual k1 and b


@dataclass(frozen=True, slots=True)
class Vectors:
    places: NDArray[np.uint32]  # the part that each row speaks for
    rows: NDArray[np.int8]

    @staticmethod
    def of(places: Sequence[int], embeddings: NDArray[np.float32]) -> "Vectors":
        largest = np.abs(embeddings).max(axis=1, keepdims=True).clip(min=1e-9)
        return Vectors(np.array(places, np.uint32), np.rint(embeddings / largest * 127).astype(np.int8))

    @staticmethod
    def joined(batches: Sequence["Vectors"]) -> "Vectors":
        return Vectors(np.concatenate([v.places for v in batches]), np.concatenate([v.rows for v in batches]))

    def to_bytes(self) -> bytes:
        return _packed(self.places, self.rows)

    @staticmethod
    def from_bytes(packed: bytes) -> "Vectors":
        return Vectors(*_unpacked(packed, 2))


@dataclass(frozen=True, slots=True)
class Index:
    """The parts of one document or of several, end to end."""

    documents: NDArray[np.int64]  # for each part, its document's number; a document's parts lie together
    terms: NDArray[np.uint32]  # hashed and sorted, once for each part that holds the term
    places: NDArray[np.uint32]  # beside each term, that part
    weights: NDArray[np.uint8]  # and the term's weight there
    vectors: Vectors | None = None
    lengths: NDArray[np.float32] = field(init=False)  # of the vectors

    def __post_init__(self) -> None:
        rows = self.vectors.rows if self.vectors else np.zeros((0, 0), np.int8)
        object.__setattr__(self, "lengths", np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32)).clip(min=1))

    def with_vectors(self, vectors: Vectors | None) -> "Index":
        return replace(self, vectors=vectors)

    def words_to_bytes(self) -> bytes:
        """Of one document."""
        return _packed(np.array(len(self.documents)), self.terms, self.places, self.weights)

    @staticmethod
    def from_bytes(number: int, words: bytes) -> "Index":
        size, terms, places, weights = _unpacked(words, 4)
        return Index(np.full(size, number), terms, places, weights)


def hashed(mark: str, terms: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter((zlib.crc32((mark + term).encode(errors="replace")) for term in terms), np.uint32)


def index_of(number: int, name: str, contents: Contents) -> Index:
    texts = [part.text for part in contents.parts]
    titles: list[list[str]] = [[] for _ in texts]
    for section in contents.outline:
        titles[section.place] += _with_pairs(section.title)
    fields = {
        BODY: [Counter(terms_in(text)) for text in texts],
        OPENING: [Counter(_with_pairs(opening)) for opening in openings(texts)],
        HEADINGS: list(map(Counter, titles)),
        ROWS: [Counter({" ".join(terms_in(label)) for label in row_labels(text)}) for text in texts],
        NAME: [Counter(set(terms_in(name.removesuffix(PurePath(name).suffix))))],
    }
    terms, places, weights = [], [], []
    for mark, parts in fields.items():
        usual = max(sum(part.total() for part in parts) / len(parts), 1)
        for place, part in enumerate(parts):
            counts = np.fromiter(part.values(), np.float32)
            length = 1 if mark == ROWS else part.total() / usual  # a row counts no less in a long table
            damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
            terms.append(hashed(mark, part))
            places.append(np.full(len(part), place, np.uint32))
            weights.append(np.ceil(WEIGHT_UNIT * counts * (_SATURATION + 1) / (counts + damping)).astype(np.uint8))
    return _sorted(np.full(len(texts), number), terms, places, weights)


def merged(indexes: Sequence[Index]) -> Index:
    """A search has a cost for each index, so many small documents are searched as one."""
    starts = list(zip(indexes, accumulate((len(index.documents) for index in indexes), initial=0), strict=False))
    vectors = [Vectors(index.vectors.places + start, index.vectors.rows) for index, start in starts if index.vectors]
    return _sorted(
        np.concatenate([index.documents for index in indexes]),
        [index.terms for index in indexes],
        [index.places + start for index, start in starts],
        [index.weights for index in indexes],
    ).with_vectors(Vectors.joined(vectors) if vectors else None)


def _sorted(documents: NDArray[np.int64], *columns: Sequence[NDArray[Any]]) -> Index:
    terms, places, weights = map(np.concatenate, columns)
    order = np.argsort(terms, kind="stable")
    return Index(documents, terms[order], places[order], weights[order])


def _with_pairs(text: str) -> list[str]:
    terms = terms_in(text)
    return terms + pairs_in(terms)


def _packed(*arrays: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    for array in arrays:
        np.save(file, array)
    return file.getvalue()


def _unpacked(packed: bytes, count: int) -> list[Any]:
    file = io.BytesIO(packed)
    return [np.load(file) for _ in range(count)]
