"""A reply that quotes nothing may still rest on a passage. Code looks for the sentences that say what it says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent.checks.quotes import sentences_of, unwrapped
from agent.language import language_of
from agent.materials.passages.terms import terms_in
from agent.types import Citation, Source

# The least share of a claim's own words that a sentence must hold, and of the question's that must stand near it.
_ENOUGH_HELD = 0.6
_ENOUGH_ASKED = {"en": 0.41, "zh": 0.3}  # many pairs of characters straddle two words, and so are found nowhere

_FRAMING = re.compile(
    r"\b(?:according|based|our|documents?|sources?|provided|states?|says?|mentions?|final|answer)\b|\[\d+\]"
    r"|根据|我们的|资料|文档|文件|提供|最终|答案",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]\w*")
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-Z]\w*|\d[\d,.]*")
_DENIAL = re.compile(r"\b(?:not|never|cannot)\b|n['’]t\b|[不没未]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Match:
    citation: Citation
    held: float
    asked: float

    @property
    def holds_the_claim(self) -> bool:
        return self.held >= _ENOUGH_HELD

    @property
    def is_on_topic(self) -> bool:
        return self.asked >= _ENOUGH_ASKED[language_of(self.citation.quote)]


@dataclass(frozen=True, slots=True)
class _Sentence:
    citation: Citation
    terms: set[str]
    near: set[str]  # with those of the sentence before, which may name its subject


def best_matches(text: str, question: str, sources: Sequence[Source]) -> list[Match]:
    """One for each sentence of the text that adds something to the question."""
    asked = _terms(question)
    sentences = [sentence for source in sources for sentence in _sentences(source)]
    claims = [claim for claim in sentences_of(text) if _terms(claim) - asked] if sentences else []
    return [max(_matches(claim, asked, sentences), key=_worth) for claim in claims]


def with_its_names(
    text: str, question: str, cited: Sequence[Citation], sources: Sequence[Source]
) -> list[Citation] | None:
    """The citations, and a sentence for each name in the text that they lack. None if a name stands in no source."""
    asked, citations = _terms(question), list(cited)
    sentences: list[_Sentence] = []  # split when a name is first missed
    for name in sorted(_terms(" ".join(_NAME.findall(text))) - asked):
        if any(name in _terms(f"{each.title} {each.quote}") for each in citations):
            continue
        sentences = sentences or [sentence for source in sources for sentence in _sentences(source)]
        if not (naming := [sentence for sentence in sentences if name in sentence.terms]):
            return None
        citations.append(max(naming, key=lambda sentence: _share(asked, sentence.near)).citation)
    return citations


def unframed(text: str) -> str:
    """Without the words that speak of the documents, which no document holds."""
    return _FRAMING.sub(" ", text)


def is_beside(question: str, citation: Citation) -> bool:
    """Whether words in the question's own language have none in common with it."""
    shared = filter(str.isalpha, _terms(question) & _terms(citation.quote))
    return language_of(citation.quote, language_of(question)) == language_of(question) and not any(shared)


def _matches(claim: str, asked: set[str], sentences: Sequence[_Sentence]) -> Iterator[Match]:
    """A name, a number or a "not" that a sentence lacks makes it another claim, however much else it holds."""
    own, denies = _own_terms(claim, asked), _DENIAL.search(claim)
    names = _terms(" ".join(_NAME_OR_NUMBER.findall(claim))) - asked
    for sentence in sentences:
        is_other = not names <= sentence.near or (denies and not _DENIAL.search(sentence.citation.quote))
        yield Match(sentence.citation, 0 if is_other else _share(own, sentence.terms), _share(asked, sentence.near))


def _worth(match: Match) -> tuple[bool, float]:
    return match.holds_the_claim, match.held + match.asked


def _sentences(source: Source) -> Iterator[_Sentence]:
    before: set[str] = set()
    for words in sentences_of(unwrapped(source.text)):
        terms = _terms(words)
        yield _Sentence(Citation(source.title, source.url, source.page, words), terms, before | terms)
        before = terms


def _terms(text: str) -> set[str]:
    return set(terms_in(unframed(text)))


def _own_terms(claim: str, asked: set[str]) -> set[str]:
    """What it adds to the question. A pair of characters that joins the question's words to others adds nothing."""
    characters = {character for term in asked if not term.isascii() for character in term}
    own = _terms(claim) - asked
    return {term for term in own if term.isascii() or characters.isdisjoint(term)} or own


def _share(wanted: set[str], among: set[str]) -> float:
    return len(wanted & among) / max(len(wanted), 1)
