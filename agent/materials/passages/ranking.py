"""Ranking the parts of documents for a query: by BM25 and by meaning, with the two ranks fused."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from agent.materials.passages.index import BODY, HEADINGS, NAME, OPENING, ROWS, WEIGHT_UNIT, Index, hashed
from agent.materials.passages.terms import pairs_in, terms_in

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

MOST_TERMS = 60
_DEPTH = 200  # how far down each ranking counts
_FUSION = 10  # the k of reciprocal rank fusion
_NAMED_WEIGHT, _ROWS_WEIGHT = 2, 1.5
_LABEL_LENGTHS = range(2, 7)  # in terms
_ROWS_AT_ONCE = 512
_NO_VECTOR = -1


@dataclass(frozen=True, slots=True)
class Hit:
    document: int
    place: int


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]
    coverage: float  # the greatest share of the query's words that one part holds, rare words counting for more
    closeness: float  # the greatest cosine between the query and a part
    names_a_document: bool


def rank(indexes: Sequence[Index], query: str, vector: Scores | None, limit: int) -> Ranking:
    terms = terms_in(query)[:MOST_TERMS]
    distinct = list(dict.fromkeys(terms))
    documents = np.concatenate([index.documents for index in indexes])
    meaning = np.concatenate([_cosines(index, vector) for index in indexes])

    fused = _fused_among(np.ones(len(documents), bool), indexes, terms, meaning)
    if (named := _named(indexes, documents, terms)).any():
        # The words that chose the document say nothing of which page is wanted.
        naming = _naming(indexes, named, terms)
        rest = [term for term in terms if term not in naming] or terms
        fused = np.maximum(fused, _NAMED_WEIGHT * _fused_among(named, indexes, rest, meaning))
    fused[meaning == _NO_VECTOR] *= 2  # or a document that was just added would lose to all the others

    hits = [Hit(int(documents[at]), int((documents[:at] == documents[at]).sum())) for at in _best(fused, limit)]
    telling = distinct if len(distinct) == 1 else list(filter(str.isalpha, distinct))  # a sum's figures are anywhere
    coverage = _Matches(indexes, BODY, telling, len(documents)).coverage()
    return Ranking(hits, coverage, float(meaning.max()), bool(_named(indexes, documents, telling).any()))


def _fused_among(parts: Mask, indexes: Sequence[Index], terms: list[str], meaning: Scores) -> Scores:
    """By words, by meaning, and by the rows of tables whose whole label the query holds."""
    distinct = list(dict.fromkeys(terms))
    phrases = [*distinct, *dict.fromkeys(pairs_in(terms))]
    runs = {" ".join(terms[start : start + length]) for start in range(len(terms) - 1) for length in _LABEL_LENGTHS}
    fields = ((BODY, distinct), (OPENING, phrases), (HEADINGS, phrases), (ROWS, sorted(runs)))
    *words, rows = (_Matches(indexes, mark, wanted, len(parts)).scores() * parts for mark, wanted in fields)
    return _fused(np.sum(words, axis=0), meaning * parts) + _ROWS_WEIGHT * _fused(rows)


class _Matches:
    """Where some terms stand in one field."""

    def __init__(self, indexes: Sequence[Index], mark: str, terms: list[str], among: int) -> None:
        wanted = hashed(mark, terms)
        *starts, self._size = accumulate((len(index.documents) for index in indexes), initial=0)
        found = []
        for index, start in zip(indexes, starts, strict=True):
            first = index.terms.searchsorted(wanted)
            counts = index.terms.searchsorted(wanted, "right") - first
            rows = np.repeat(first - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
            found.append((np.repeat(np.arange(len(terms)), counts), index.places[rows] + start, index.weights[rows]))
        self._terms, self._places, self._weights = map(np.concatenate, zip(*found, strict=True))
        holders = np.bincount(self._terms, minlength=len(terms))
        self._rarity = np.log1p((among - holders + 0.5).clip(min=0) / (holders + 0.5))

    def scores(self) -> Scores:
        weights = self._rarity[self._terms] * self._weights / WEIGHT_UNIT
        return np.bincount(self._places, weights, self._size).astype(np.float32)

    def found_in(self, parts: Mask) -> set[int]:
        """The positions of the terms that these parts hold."""
        return set(self._terms[parts[self._places]].tolist())

    def coverage(self) -> float:
        worth = self._rarity + 1  # in a library of a few pages, no word that it holds is rare
        return float(np.bincount(self._places, worth[self._terms], self._size).max() / max(worth.sum(), 1))


def _cosines(index: Index, vector: Scores | None) -> Scores:
    """For each part, that of its nearest vector."""
    nearest = np.full(len(index.documents), _NO_VECTOR, np.float32)
    if vector is not None and index.vectors and index.vectors.rows.shape[1] == len(vector):
        rows = index.vectors.rows
        blocks = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
        products = np.concatenate([block.astype(np.float32) @ vector for block in blocks])
        np.maximum.at(nearest, index.vectors.places, products / (index.lengths * (np.linalg.norm(vector) or 1)))
    return nearest


def _named(indexes: Sequence[Index], documents: NDArray[np.int64], terms: list[str]) -> Mask:
    """The parts of the documents whose names the query fits best, as "the 2024 lease" fits `lease-2024.pdf`."""
    fit = _Matches(indexes, NAME, list(_spellings(terms)), 1 + int(np.count_nonzero(np.diff(documents)))).scores()
    return np.isin(documents, documents[(fit > 0) & (fit > 0.7 * fit.max())])


def _naming(indexes: Sequence[Index], named: Mask, terms: list[str]) -> set[str]:
    """The words that stand in those documents' names. A year there may also head a column, so it is not among them."""
    spellings = _spellings(list(filter(str.isalpha, terms)))
    found = _Matches(indexes, NAME, list(spellings), len(named)).found_in(named)
    return {word for position, words in enumerate(spellings.values()) if position in found for word in words}


def _spellings(terms: list[str]) -> dict[str, tuple[str, ...]]:
    """A file's name may run two words together, as `bluesky.pdf` does."""
    return {first + second: (first, second) for first, second in pairwise(terms)} | {term: (term,) for term in terms}


def _fused(*rankings: Scores) -> Scores:
    fused = np.zeros_like(rankings[0])
    for scores in rankings:
        best = _best(scores, _DEPTH)
        fused[best] += 1 / (_FUSION + 1 + np.arange(len(best)))
    return fused


def _best(scores: Scores, count: int) -> NDArray[np.intp]:
    """Best first, and of equals the earlier."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else 0
    chosen = np.flatnonzero((scores > 0) & (scores >= least))
    return chosen[np.argsort(-scores[chosen], kind="stable")][:count]
