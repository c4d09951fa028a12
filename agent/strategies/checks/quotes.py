"""Finding a quote in retrieved text, and judging by its words alone whether it can support an answer."""

import re
import unicodedata

_MARKS = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "-", "。": ". "})
_ENDS = ".!?"
_TERM = re.compile(r"\d+(?:\.\d+)?|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_FILLER = {"a", "an", "the", "of", "in", "on", "at", "to", "is", "was", "are", "were", "by", "and", "it", "的", "是"}
_DENIALS = {"not", "no", "never", "t", "myth", "不", "没", "非", "误"}  # "t" is what is left of "isn't"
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


def supports(quote: str, answer: str, question: str) -> bool:
    """Whether the quote holds every word of the answer, is about the question, and denies nothing."""
    quoted, answered, asked = _terms(quote), _terms(answer), _terms(question)
    denies = (quoted & _DENIALS) - answered - asked
    return bool(answered) and answered <= quoted and bool((asked - answered) & quoted) and not denies


def _places(quote: str, text: str) -> list[tuple[str, str]]:
    """What stands before and after each occurrence. Letter case, spacing and the style of marks may differ."""
    words = _plain(quote).strip().rstrip(_ENDS).split()
    if not words:
        return []
    text = _plain(text)
    found = re.finditer(r"(?<![a-z0-9])" + r"\s*".join(map(re.escape, words)) + r"(?![a-z0-9])", text)
    return [(text[: match.start()], text[match.end() :]) for match in found]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_MARKS).casefold()


def _terms(text: str) -> set[str]:
    return set(_TERM.findall(re.sub(r"(?<=\d),(?=\d{3})", "", _plain(text)))) - _FILLER
