"""CSV and TSV, whichever separator they were saved with."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from agent.materials.archive import MAX_BYTES
from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

SEPARATORS = ",\t;|"
SAMPLE = 200_000  # characters that the separator is chosen by
SAMPLE_ROWS = 50

BROKEN_QUOTES = Phrase(
    "in row {row}, a quotation mark is not closed where its cell ends. "
    'Put quotes around the whole cell, and double those inside it ("").',
    '第 {row} 行的引号没有在单元格结束处闭合。请用引号括起整个单元格，并把其中的引号写成两个（""）。',
)

csv.field_size_limit(MAX_BYTES)

Rows = list[list[str]]


class BrokenQuotes(Unreadable):
    pass


def separator_of(text: str, expected: str = ",", has_header: Callable[[Rows], bool] = lambda rows: False) -> str:
    """The one that reveals a header that the caller knows, or else splits the most rows alike."""

    def fit(separator: str) -> tuple[bool, int]:
        rows: Rows = []
        with suppress(BrokenQuotes):  # the rows before the fault are still evidence
            for cells in islice(split(text[:SAMPLE], separator, quotes=separator != "\t"), SAMPLE_ROWS):
                rows.append(cells)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1 and any(map(str.strip, cells)))
        return has_header(rows), max(widths.values(), default=0)

    # In a tie the comma comes last, whatever the suffix: "a;1,5" holds a decimal comma.
    return max(sorted(expected + SEPARATORS, key=lambda separator: separator == ","), key=fit)


def split(text: str, separator: str, *, quotes: bool = True) -> Iterator[list[str]]:
    quote = '"' if quotes else None
    lines = io.StringIO(text, newline=None)
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True):
            yield cells
            number += 1
    except csv.Error as error:
        raise BrokenQuotes(BROKEN_QUOTES, row=number) from error
