"""Finding a quote in retrieved text, and judging by its words alone whether it can support an answer."""

import re
import unicodedata

from agent.answers.phrases import read_truth

_MARKS = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "-", "。": ". "})
_ENDS = ".!?"
_TERM = re.compile(r"\d+(?:\.\d+)?|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_FILLER = {"a", "an", "the", "of", "in", "on", "at", "to", "is", "was", "are", "were", "by", "and", "it", "的", "是"}
_ASKING = {
    "what",
    "which",
    "who",
    "when",
    "where",
    "how",
    "many",
    "much",
    "do",
    "does",
    "did",
    "s",
    *"什么哪里个谁多少几吗",
}
_DOUBTS = {
    "not",
    "no",
    "never",
    "t",
    "myth",
    "think",
    "believe",
    "claim",
    "former",
    *"不没非误认曾",
}  # "t" as in "isn't"
_HAN_RUN = re.compile(r"[\u3400-\u9fff]+")
_BEFORE_A_SENTENCE = re.compile(r"(?:\n|[!?]|(?<!\.)\.[\s\"])\W*\Z")
_AFTER_A_SENTENCE = re.compile(r'"?(?:[!?]|\.(?![.\w])| *\n|\Z)')
_FEWEST_TERMS = 3


def is_in(quote: str, text: str) -> bool:
    return bool(_places(quote, text))


def is_sentence_of(quote: str, text: str) -> bool:
    """Whether the quote runs from the start of a sentence to the end of one. A fragment may leave out a "not"."""
    return len(_terms(quote)) >= _FEWEST_TERMS and any(
        _BEFORE_A_SENTENCE.search(f"\n{before}"[-20:]) and _AFTER_A_SENTENCE.match(after)
        for before, after in _places(quote, text)
    )


def states(quote: str, answer: str, question: str) -> bool:
    """Whether the quote holds the answer and every word of the question, and neither denies nor doubts."""
    quoted, asked = _terms(quote), _terms(question)
    doubts = (quoted & _DOUBTS) - _terms(answer) - asked
    return _holds(quote, answer) and asked - _ASKING <= quoted and not doubts and bears_on(quote, answer, question)


def bears_on(quote: str, answer: str, question: str) -> bool:
    """Whether the quote holds the answer, unless that is a yes or a no, and some other word of the question."""
    on_topic = (_terms(question) - _terms(answer) - _ASKING) & _terms(quote)
    return bool(on_topic) and (_holds(quote, answer) or read_truth(answer) is not None)


def _holds(quote: str, answer: str) -> bool:
    """Its words in any order, but Chinese characters side by side."""
    terms = _terms(answer)
    return bool(terms) and terms <= _terms(quote) and all(run in quote for run in _HAN_RUN.findall(answer))


def _places(quote: str, text: str) -> list[tuple[str, str]]:
    """What stands before and after each occurrence. Letter case, spacing and the style of marks may differ."""
    words = _plain(quote).strip().rstrip(_ENDS).split()
    if not words:
        return []
    text = _plain(text)
    found = re.finditer(r"(?<![a-z0-9])" + r"\s*".join(map(re.escape, words)) + r"(?![a-z0-9])", text)
    return [(text[: match.start()], text[match.end() :]) for match in found]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_MARKS).replace("**", "").casefold()


def _terms(text: str) -> set[str]:
    return set(_TERM.findall(re.sub(r"(?<=\d),(?=\d{3})", "", _plain(text)))) - _FILLER
