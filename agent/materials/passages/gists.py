"""The short texts that stand for a page when it is searched by meaning."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

OPENING_BYTES = 160
STRETCH_BYTES = 500  # what the default embedder takes in at once, in English or in Chinese
MOST_STRETCHES = 400  # about 40,000 words

_FIGURE = re.compile(r"\d[\d,.]*|[|#*$%()]|-{2,}")
_PIECE = re.compile(r"[^\n]{1,160}?(?:[.!?;](?=\s)|[。！？；]|$)|[^\n]{1,160}(?=\s)|[^\n]{1,160}", re.MULTILINE)
_CELL = re.compile(r"[-−(]?[$€£¥]?\d[\d,.]*[%)]{0,2}|[—–-]")
_TOP_LINES = 3


def openings(pages: Sequence[str]) -> list[str]:
    """How each page begins, which is where it says what it is about, without figures or a running header."""
    tops = [list(filter(None, map(wording, page[:2000].splitlines()))) for page in pages]
    repeats = Counter(line for lines in tops for line in set(lines[:_TOP_LINES]))
    running = {line for line, count in repeats.items() if count >= max(5, len(pages) / 3)}
    texts = (" ".join(line for line in lines if line not in running) for lines in tops)
    return [text.encode()[:OPENING_BYTES].decode(errors="ignore") for text in texts]


def gists(pages: Sequence[str]) -> list[tuple[int, str]]:
    """Each with its page's place. Embedding is slow, so in a very long document only the openings count."""
    found = list(enumerate(openings(pages)))
    if sum(len(page.encode()) for page in pages) <= MOST_STRETCHES * STRETCH_BYTES:
        found += [(place, stretch) for place, page in enumerate(pages) for stretch in _stretches(page)]
    return [(place, text) for place, text in dict.fromkeys(found) if text]


def _stretches(page: str) -> Iterator[str]:
    stretch = ""
    for piece in _PIECE.findall(" ".join(page.replace("|", " ").split())):
        if len((stretch + piece).encode()) > STRETCH_BYTES:
            yield stretch.strip()
            stretch = ""
        stretch += piece
    yield stretch.strip()


def row_labels(page: str) -> list[str]:
    """What its tables give figures for."""
    return [wording(line) for line in page.splitlines() if is_row(line)]


def is_row(line: str) -> bool:
    last = [cell for cell in line.split() if cell not in ("$", "%", ")")][-2:]
    figures = len(last) == 2 and all(map(_CELL.fullmatch, last)) and not last[-1].endswith(".")
    return len(line) < 1000 and (line.startswith("|") or figures)


def wording(line: str) -> str:
    words = " ".join(_FIGURE.sub(" ", line).split())
    return words.title() if words.isupper() else words  # an embedder has seen little in capitals
