"""Finding a reply's words in the evidence."""

import re
import unicodedata
from functools import lru_cache

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥]")
_WORD = re.compile(r"-?\d+(?:[.,]\d+)*|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_IN_MARKS = re.compile(r'"([^"\n]{1,2000})"|[“「]([^“”「」\n]{1,2000})[”」]')
_OMISSION = re.compile(r"\[?\.\.\.\]?|…")
_SHORTEST_QUOTE = 25  # bytes; less in quotation marks is a name or a term


def quotes_in(sentence: str) -> list[str]:
    parts = (part.strip() for marked in _IN_MARKS.findall(sentence) for part in _OMISSION.split("".join(marked)))
    return [part for part in parts if len(part.encode()) >= _SHORTEST_QUOTE]


def is_in(quote: str, text: str) -> bool:
    """Letter case, spacing and punctuation may differ."""
    return bool(squeezed := _squeezed(quote)) and squeezed in _squeezed(text)


def stands_in(words: str, text: str) -> bool:
    """As whole words, side by side: "no" does not stand in "note"."""
    return bool(wanted := words_of(words)) and f" {' '.join(wanted)} " in f" {' '.join(words_of(text))} "


def words_of(text: str) -> list[str]:
    """A Chinese character counts as one."""
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=1024)
def _squeezed(text: str) -> str:
    """Its words and numbers alone. A number is closed at both ends, so that 49 is not found in 849 or in 49.5."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return "".join(f"<{token}>" if token[0].isdigit() else token for token in tokens)
