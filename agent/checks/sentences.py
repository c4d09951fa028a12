"""Cutting a text into the pieces that a reading cites by number."""

import re

_CODE = re.compile(
    r"^ *(`{3,}) *(?:python3?|py|pycon|js|javascript|ts|sql|sh|bash|java|c|cpp|go|rust)\b.*?(?:^ *\1|\Z)",
    re.DOTALL | re.MULTILINE,
)
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")  # a PDF breaks its lines in the middle of a sentence
_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z0-9]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<!^\d\d\.) +(?=[A-Z*\"“(\[])|(?<=[。！？])(?![*”）])"
)
_FENCE = re.compile(r"`{3,}\w*")
_LONGEST_LINE = 600


def sentences_of(reply: str) -> list[str]:
    """A row of a table or a line of a list is one. Code is left out, since it is checked by running it."""
    lines = _CODE.sub("", reply).splitlines()
    return [sentence for line in lines if not _FENCE.fullmatch(line.strip()) for sentence in _split(line)]


def lines_of(evidence: str) -> list[str]:
    """Short enough that to cite one says where a figure stands."""
    lines = _WRAPPED.sub(" ", evidence).splitlines()
    return [piece for line in lines for sentence in _split(line) for piece in _shortened(sentence)]


def _split(line: str) -> list[str]:
    parts = [line] if line.lstrip().startswith("|") else _END.split(line)
    return [part.strip() for part in parts if re.search(r"[^\W_]", part)]


def _shortened(sentence: str) -> list[str]:
    if len(sentence) <= _LONGEST_LINE or "|" in sentence:
        return [sentence]
    pieces = re.findall(rf".{{1,{_LONGEST_LINE}}}(?:, |[，；]|$)|.{{1,{_LONGEST_LINE}}}\S*", sentence)
    return [piece.strip() for piece in pieces if piece.strip()]
