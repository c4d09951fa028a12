"""Finding a quote in retrieved text, and judging by its words alone whether it can support an answer."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

from agent.answers.phrases import read_truth

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥]")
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
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.)(?<!\b\d\.)[\"”*]{0,2} +(?![a-z\d])|(?<=[。！？])|\n")


def sentences_of(text: str) -> list[str]:
    """A line of a list or a table counts as one."""
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if re.search(r"\w", sentence)]


def unwrapped(text: str) -> str:
    """A PDF breaks its lines in the middle of a sentence."""
    return re.sub(r"(?<=[a-z,])\n(?=[a-z\d])", " ", text)


def is_in(quote: str, text: str) -> bool:
    """Letter case, spacing and punctuation may differ."""
    return bool(_squeezed(quote)) and _squeezed(quote) in _squeezed(text)


def whole_sentences(quote: str, text: str) -> str:
    """The sentences of the text that the quote runs through, since a fragment may leave out a "not"."""
    sentences = sentences_of(unwrapped(text))
    start = "".join(map(_squeezed, sentences)).find(_squeezed(quote))
    ends = list(accumulate(len(_squeezed(sentence)) for sentence in sentences))
    if start < 0:
        return quote
    return " ".join(sentences[bisect_right(ends, start) : bisect_left(ends, start + len(_squeezed(quote))) + 1])


def states(quote: str, answer: str, question: str) -> bool:
    """Whether the quote holds the answer and every word of the question, and neither denies nor doubts."""
    quoted, asked = terms_of(quote), terms_of(question)
    doubts = (quoted & _DOUBTS) - terms_of(answer) - asked
    return holds(quote, answer) and asked - _ASKING <= quoted and not doubts and bears_on(quote, answer, question)


def bears_on(quote: str, answer: str, question: str) -> bool:
    """Whether the quote holds the answer, unless that is a yes or a no, and some other word of the question."""
    on_topic = (terms_of(question) - terms_of(answer) - _ASKING) & terms_of(quote)
    return bool(on_topic) and (holds(quote, answer) or read_truth(answer) is not None)


def holds(quote: str, answer: str) -> bool:
    """Its words in any order, but Chinese characters side by side."""
    terms = terms_of(answer)
    return bool(terms) and terms <= terms_of(quote) and all(run in quote for run in _HAN_RUN.findall(answer))


@lru_cache(maxsize=256)
def _squeezed(text: str) -> str:
    """Its words and numbers alone. A number is closed at both ends, so that 49 is not found in 849 or in 49.5."""
    return "".join(f"<{token}>" if token[0].isdigit() else token for token in _TOKEN.findall(_plain(text)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def terms_of(text: str) -> set[str]:
    return set(_TERM.findall(re.sub(r"(?<=\d),(?=\d{3})", "", _plain(text)))) - _FILLER
