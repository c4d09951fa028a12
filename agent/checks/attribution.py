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
_ENOUGH_ASKED = 0.34

_FRAMING = re.compile(
    r"\b(?:according|based|documents?|sources?|provided|states?|says?|mentions?|final|answer)\b|\[\d+\]"
    r"|根据|资料|文档|文件|提供|最终|答案",
    re.IGNORECASE,
)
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
        return self.asked >= _ENOUGH_ASKED


@dataclass(frozen=True, slots=True)
class _Sentence:
    citation: Citation
    terms: set[str]
    near: set[str]  # with those of the sentence before, which may name its subject

    def match(self, claim: str, asked: set[str]) -> Match:
        """A name, a number or a "not" that it lacks makes it another claim, however much else it holds."""
        is_other = not _terms(" ".join(_NAME_OR_NUMBER.findall(claim))) <= self.near | asked
        is_denied = _DENIAL.search(claim) and not _DENIAL.search(self.citation.quote)
        held = 0 if is_other or is_denied else _share(_terms(claim) - asked, self.terms)
        return Match(self.citation, held, _share(asked, self.near))


def best_matches(text: str, question: str, sources: Sequence[Source]) -> list[Match]:
    """One for each sentence of the text that adds something to the question."""
    asked = _terms(question)
    sentences = [sentence for source in sources for sentence in _sentences(source)]
    claims = [claim for claim in sentences_of(text) if _terms(claim) - asked] if sentences else []
    return [max((sentence.match(claim, asked) for sentence in sentences), key=_worth) for claim in claims]


def is_beside(question: str, citation: Citation) -> bool:
    """Whether words in the question's own language have none in common with it."""
    shared = filter(str.isalpha, _terms(question) & _terms(citation.quote))
    return language_of(citation.quote, language_of(question)) == language_of(question) and not any(shared)


def _worth(match: Match) -> tuple[bool, float]:
    return match.holds_the_claim, match.held + match.asked


def _sentences(source: Source) -> Iterator[_Sentence]:
    before: set[str] = set()
    for words in sentences_of(unwrapped(source.text)):
        terms = _terms(words)
        yield _Sentence(Citation(source.title, source.url, source.page, words), terms, before | terms)
        before = terms


def _terms(text: str) -> set[str]:
    return set(terms_in(_FRAMING.sub(" ", text)))


def _share(wanted: set[str], among: set[str]) -> float:
    return len(wanted & among) / max(len(wanted), 1)
